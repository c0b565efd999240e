"""Updating variables from inside a replica."""

from tensorflow.python.distribute.merging import maybe_merge_call as maybe_merge_call
