from tensorflow.python.testing.recorded import recorded_test

test_sequences = recorded_test(__file__, "sequences")
test_sampling = recorded_test(__file__, "sampling")
test_layers = recorded_test(__file__, "layers")
