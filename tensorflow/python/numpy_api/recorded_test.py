from tensorflow.python.testing.recorded import recorded_test

test_arrangement = recorded_test(__file__, "arrangement")
test_creation = recorded_test(__file__, "creation")
test_elementwise = recorded_test(__file__, "elementwise")
test_reductions = recorded_test(__file__, "reductions")
