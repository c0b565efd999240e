from tensorflow.python.testing.recorded import recorded_test

test_types = recorded_test(__file__, "types")
test_arithmetic = recorded_test(__file__, "arithmetic")
test_rearranging = recorded_test(__file__, "rearranging")
test_kernels = recorded_test(__file__, "kernels")
