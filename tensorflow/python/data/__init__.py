"""`tf.data`: describes pipelines, which the core then runs."""
