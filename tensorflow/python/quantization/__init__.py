"""Quantized integers, and floats that are rounded as if they were."""
