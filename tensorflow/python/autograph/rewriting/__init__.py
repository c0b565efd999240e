"""Analyses and transformations of the syntax tree of one function."""
