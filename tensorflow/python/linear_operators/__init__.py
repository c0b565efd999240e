"""Matrices that are known by their structure, and need not be stored whole."""
