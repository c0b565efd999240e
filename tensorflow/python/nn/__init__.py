"""Sequence losses, sampled losses, and the rarer layers of neural networks."""
