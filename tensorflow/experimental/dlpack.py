"""Sharing tensors with other array libraries."""

from tensorflow.python.framework.dlpack import from_dlpack as from_dlpack
from tensorflow.python.framework.dlpack import to_dlpack as to_dlpack
