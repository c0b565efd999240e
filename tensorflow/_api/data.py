"""The top-level names of input pipelines."""

from tensorflow.python.data.optional import OptionalSpec as OptionalSpec
