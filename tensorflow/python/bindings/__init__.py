"""The extension module: a thin caller of the core."""
