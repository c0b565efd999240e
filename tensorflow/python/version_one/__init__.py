"""The names and signatures of TensorFlow 1, over the same functions."""
