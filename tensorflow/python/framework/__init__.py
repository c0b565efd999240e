"""Tensors, dtypes, shapes and the other types that the whole API stands on."""
