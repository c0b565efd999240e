"""Tools for testing programs."""

from tensorflow.python.devices.accelerators import gpu_device_name as gpu_device_name
from tensorflow.python.devices.accelerators import is_built_with_cuda as is_built_with_cuda
from tensorflow.python.devices.accelerators import (
    is_built_with_gpu_support as is_built_with_gpu_support,
)
from tensorflow.python.devices.accelerators import is_built_with_rocm as is_built_with_rocm
from tensorflow.python.devices.accelerators import is_built_with_xla as is_built_with_xla
from tensorflow.python.devices.accelerators import is_gpu_available as is_gpu_available
from tensorflow.python.gradients.finite_differences import compute_gradient as compute_gradient
