"""The Python implementation. Its public names are re-exported by the `tensorflow` namespaces."""
