from tensorflow.python.testing.recorded import recorded_test

test_sources = recorded_test(__file__, "sources")
test_transformations = recorded_test(__file__, "transformations")
test_composites = recorded_test(__file__, "composites")
test_files = recorded_test(__file__, "files")
test_experimental = recorded_test(__file__, "experimental")
