"""Graphs and operations as Python sees them, and running a part of a graph."""
