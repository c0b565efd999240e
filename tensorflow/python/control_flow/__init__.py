"""Conditionals, loops and tensor arrays."""
