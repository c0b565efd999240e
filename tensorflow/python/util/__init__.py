"""Private modules of TensorFlow that other packages import by these paths."""
