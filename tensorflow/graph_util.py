"""`tf.graph_util`: working with serialized graphs."""

from tensorflow.python.graph.importing import import_graph_def as import_graph_def
