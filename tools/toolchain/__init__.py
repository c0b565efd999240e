"""Installs the pinned tools. Runs on the host's Python, with the standard library alone."""
