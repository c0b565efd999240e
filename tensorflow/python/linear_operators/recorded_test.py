from tensorflow.python.testing.recorded import recorded_test

test_recorded = recorded_test(__file__, "operators")
