"""Nested structures of values."""
