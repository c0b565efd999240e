"""Parsing serialized records into tensors."""
