"""Keras's image classifiers, and the same layers and weights in each peer."""
