from tensorflow.python.testing.recorded import recorded_test

test_direct_uses = recorded_test(__file__, "direct_uses")
