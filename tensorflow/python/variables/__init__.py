"""Variables: tensors that can be changed."""
