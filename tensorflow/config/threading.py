"""How many threads the runtime uses."""

from tensorflow.python.devices.threads import (
    get_inter_op_parallelism_threads as get_inter_op_parallelism_threads,
)
from tensorflow.python.devices.threads import (
    get_intra_op_parallelism_threads as get_intra_op_parallelism_threads,
)
from tensorflow.python.devices.threads import (
    set_inter_op_parallelism_threads as set_inter_op_parallelism_threads,
)
from tensorflow.python.devices.threads import (
    set_intra_op_parallelism_threads as set_intra_op_parallelism_threads,
)
