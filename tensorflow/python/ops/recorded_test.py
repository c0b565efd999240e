from tensorflow.python.testing.recorded import recorded_test

test_arithmetic = recorded_test(__file__, "arithmetic")
