"""Making and rearranging ragged tensors."""

from tensorflow.python.ragged.constants import constant as constant
