"""Top-level names for tensors, variables, gradients and scopes."""

from tensorflow.python.devices.placement import device as device
from tensorflow.python.framework.context import executing_eagerly as executing_eagerly
from tensorflow.python.framework.conversion import constant as constant
from tensorflow.python.framework.conversion import convert_to_tensor as convert_to_tensor
from tensorflow.python.framework.conversion import get_static_value as get_static_value
from tensorflow.python.framework.conversion import is_tensor as is_tensor
from tensorflow.python.framework.conversion import (
    register_tensor_conversion_function as register_tensor_conversion_function,
)
from tensorflow.python.framework.indexed_slices import IndexedSlices as IndexedSlices
from tensorflow.python.framework.indexed_slices import IndexedSlicesSpec as IndexedSlicesSpec
from tensorflow.python.framework.name_scope import get_current_name_scope as get_current_name_scope
from tensorflow.python.framework.name_scope import name_scope as name_scope
from tensorflow.python.framework.symbolic_tensor import is_symbolic_tensor as is_symbolic_tensor
from tensorflow.python.framework.tensor import Tensor as Tensor
from tensorflow.python.gradients.custom_gradient import custom_gradient as custom_gradient
from tensorflow.python.gradients.custom_gradient import grad_pass_through as grad_pass_through
from tensorflow.python.gradients.tape import GradientTape as GradientTape
from tensorflow.python.gradients.tape import UnconnectedGradients as UnconnectedGradients
from tensorflow.python.ops.identity_ops import identity as identity
from tensorflow.python.ops.identity_ops import identity_n as identity_n
from tensorflow.python.ops.identity_ops import stop_gradient as stop_gradient
from tensorflow.python.variables.variable import Variable as Variable
from tensorflow.python.variables.variable import VariableAggregation as VariableAggregation
from tensorflow.python.variables.variable import VariableSynchronization as VariableSynchronization
from tensorflow.python.variables.variable import variable_creator_scope as variable_creator_scope
