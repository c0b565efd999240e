"""Module paths of sparse linear algebra that other libraries import."""
