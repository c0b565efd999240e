from tensorflow.python.testing.recorded import recorded_test

test_arithmetic = recorded_test(__file__, "arithmetic")
test_state = recorded_test(__file__, "state")
test_functions = recorded_test(__file__, "functions")
