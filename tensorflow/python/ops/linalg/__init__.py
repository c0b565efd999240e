"""Module paths of linear algebra that other libraries import."""
