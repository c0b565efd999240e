"""Shared libraries that add ops and file systems, and what building one takes."""
