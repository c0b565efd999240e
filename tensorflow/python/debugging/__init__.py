"""Printing, assertions and other checks."""
