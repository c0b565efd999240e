"""Special functions and sequences."""
