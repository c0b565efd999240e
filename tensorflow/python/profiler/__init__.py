"""Profiles of the time and memory that ops take."""
