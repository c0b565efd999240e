"""Saving objects with their functions as SavedModels, and loading them."""
