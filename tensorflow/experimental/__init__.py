"""Features whose names may change."""

from tensorflow.experimental import dlpack as dlpack
