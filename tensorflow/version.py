"""The level of TensorFlow's API that this package implements. Other packages parse it."""

VERSION = "2.22.0"
