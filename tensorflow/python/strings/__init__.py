"""Operations on string tensors."""
