"""The level of TensorFlow's API that this package implements. Other packages parse it."""

VERSION = "2.22.0"
# The versions of the graph format that this level writes, and the oldest that it works with.
GRAPH_DEF_VERSION = 2474
GRAPH_DEF_VERSION_MIN_CONSUMER = 0
GRAPH_DEF_VERSION_MIN_PRODUCER = 0
# Builds are reproducible, so they record neither a commit nor a compiler.
GIT_VERSION = "unknown"
COMPILER_VERSION = "unknown"
