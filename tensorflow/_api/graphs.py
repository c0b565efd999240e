"""Top-level names for graphs."""

from tensorflow.python.callbacks.functions import numpy_function as numpy_function
from tensorflow.python.callbacks.functions import py_function as py_function
from tensorflow.python.graph.dependencies import control_dependencies as control_dependencies
from tensorflow.python.graph.dependencies import group as group
from tensorflow.python.graph.dependencies import no_op as no_op
from tensorflow.python.graph.dependencies import tuple_ as tuple  # noqa: F401
from tensorflow.python.graph.gradients import AggregationMethod as AggregationMethod
from tensorflow.python.graph.gradients import gradients as gradients
from tensorflow.python.graph.gradients import hessians as hessians
from tensorflow.python.graph.graph import Graph as Graph
from tensorflow.python.graph.importing import import_graph_def as import_graph_def
from tensorflow.python.graph.operation import Operation as Operation
from tensorflow.python.graph.registered_gradients import RegisterGradient as RegisterGradient
from tensorflow.python.graph.registered_gradients import no_gradient as no_gradient
