from tensorflow.python.testing.recorded import recorded_test

test_strings = recorded_test(__file__, "strings")
test_unicode = recorded_test(__file__, "unicode")
