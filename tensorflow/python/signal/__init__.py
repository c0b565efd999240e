"""Fourier and cosine transforms, windows, frames and audio features."""
