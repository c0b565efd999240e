"""The top-level names, one module per subject."""
