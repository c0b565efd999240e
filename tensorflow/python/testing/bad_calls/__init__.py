"""The search for calls of ops that crash or hang, which `//tensorflow:bad_input_test` runs."""
