"""Support for the tests. It is not in the wheel."""
