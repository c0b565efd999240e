"""The object graph that checkpoints and saved models follow."""
