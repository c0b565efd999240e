"""`tf.experimental.numpy`: NumPy's functions on tensors."""
