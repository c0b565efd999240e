"""Sharing work and state between threads."""
