"""Conditionals, loops and tensor arrays."""

from tensorflow.python.control_flow.conditionals import case as case
from tensorflow.python.control_flow.conditionals import cond as cond
from tensorflow.python.control_flow.conditionals import switch_case as switch_case
from tensorflow.python.control_flow.loops import while_loop as while_loop
from tensorflow.python.control_flow.sequences import foldl as foldl
from tensorflow.python.control_flow.sequences import foldr as foldr
from tensorflow.python.control_flow.sequences import map_fn as map_fn
from tensorflow.python.control_flow.sequences import scan as scan
from tensorflow.python.control_flow.tensor_array import TensorArray as TensorArray
from tensorflow.python.control_flow.tensor_array import TensorArraySpec as TensorArraySpec
