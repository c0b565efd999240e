"""Devices, and the settings of the runtime."""

from tensorflow.config import experimental as experimental
from tensorflow.config import optimizer as optimizer
from tensorflow.config import threading as threading
from tensorflow.python.devices.inventory import LogicalDevice as LogicalDevice
from tensorflow.python.devices.inventory import (
    LogicalDeviceConfiguration as LogicalDeviceConfiguration,
)
from tensorflow.python.devices.inventory import PhysicalDevice as PhysicalDevice
from tensorflow.python.devices.inventory import (
    get_logical_device_configuration as get_logical_device_configuration,
)
from tensorflow.python.devices.inventory import get_visible_devices as get_visible_devices
from tensorflow.python.devices.inventory import list_logical_devices as list_logical_devices
from tensorflow.python.devices.inventory import list_physical_devices as list_physical_devices
from tensorflow.python.devices.inventory import (
    set_logical_device_configuration as set_logical_device_configuration,
)
from tensorflow.python.devices.inventory import set_visible_devices as set_visible_devices
from tensorflow.python.devices.placement import (
    get_soft_device_placement as get_soft_device_placement,
)
from tensorflow.python.devices.placement import (
    set_soft_device_placement as set_soft_device_placement,
)
from tensorflow.python.function.settings import functions_run_eagerly as functions_run_eagerly
from tensorflow.python.function.settings import run_functions_eagerly as run_functions_eagerly

experimental_functions_run_eagerly = functions_run_eagerly
experimental_run_functions_eagerly = run_functions_eagerly
