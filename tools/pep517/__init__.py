"""The build backend behind `pip install .`."""
