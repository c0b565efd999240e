"""A private path of TensorFlow that other libraries import."""
