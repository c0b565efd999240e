"""Which version's behaviour is in force."""


def enabled() -> bool:
    """Whether tensors and shapes act as in TensorFlow 2, which they always do."""
    return True
