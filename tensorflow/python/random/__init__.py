"""Random numbers, dropout and initializers."""
