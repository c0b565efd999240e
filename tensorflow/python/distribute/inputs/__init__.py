"""Datasets whose elements have a part for each replica."""
