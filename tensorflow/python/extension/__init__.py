"""Composite tensors that users define, and their handlers for the public functions."""
