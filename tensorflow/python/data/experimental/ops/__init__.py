"""Modules at the paths from which Keras imports them."""
