"""Settings whose names may change."""

from tensorflow.python.devices import inventory as _inventory
from tensorflow.python.devices.accelerators import (
    enable_tensor_float_32_execution as enable_tensor_float_32_execution,
)
from tensorflow.python.devices.accelerators import get_device_details as get_device_details
from tensorflow.python.devices.accelerators import get_memory_growth as get_memory_growth
from tensorflow.python.devices.accelerators import set_memory_growth as set_memory_growth
from tensorflow.python.devices.accelerators import (
    tensor_float_32_execution_enabled as tensor_float_32_execution_enabled,
)
from tensorflow.python.devices.execution import (
    get_synchronous_execution as get_synchronous_execution,
)
from tensorflow.python.devices.execution import (
    set_synchronous_execution as set_synchronous_execution,
)
from tensorflow.python.devices.inventory import get_memory_info as get_memory_info
from tensorflow.python.devices.inventory import get_memory_usage as get_memory_usage
from tensorflow.python.devices.inventory import get_visible_devices as get_visible_devices
from tensorflow.python.devices.inventory import list_logical_devices as list_logical_devices
from tensorflow.python.devices.inventory import list_physical_devices as list_physical_devices
from tensorflow.python.devices.inventory import release_memory as release_memory
from tensorflow.python.devices.inventory import reset_memory_stats as reset_memory_stats
from tensorflow.python.devices.inventory import set_visible_devices as set_visible_devices
from tensorflow.python.devices.placement import get_device_policy as get_device_policy
from tensorflow.python.devices.placement import set_device_policy as set_device_policy
from tensorflow.python.random.seeds import enable_op_determinism as enable_op_determinism

VirtualDeviceConfiguration = _inventory.LogicalDeviceConfiguration
get_virtual_device_configuration = _inventory.get_logical_device_configuration
set_virtual_device_configuration = _inventory.set_logical_device_configuration
