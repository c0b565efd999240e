from tensorflow.python.testing.recorded import recorded_test

test_sources = recorded_test(__file__, "sources")
test_transformations = recorded_test(__file__, "transformations")
