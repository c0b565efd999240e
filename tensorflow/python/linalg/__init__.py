"""Decompositions, solvers and functions of matrices."""
