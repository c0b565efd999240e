from tensorflow.python.testing.recorded import recorded_test

test_layout = recorded_test(__file__, "layout")
test_arithmetic = recorded_test(__file__, "arithmetic")
test_features = recorded_test(__file__, "features")
