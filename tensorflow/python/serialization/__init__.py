"""Tensors as protocol buffers."""
