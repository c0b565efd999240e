"""`tf.debugging`: assertions and other checks."""

from tensorflow.python.debugging.assertions import Assert as Assert
from tensorflow.python.debugging.assertions import assert_equal as assert_equal
from tensorflow.python.debugging.assertions import assert_greater as assert_greater
from tensorflow.python.debugging.assertions import assert_greater_equal as assert_greater_equal
from tensorflow.python.debugging.assertions import assert_less as assert_less
from tensorflow.python.debugging.assertions import assert_less_equal as assert_less_equal
from tensorflow.python.debugging.assertions import assert_near as assert_near
from tensorflow.python.debugging.assertions import assert_negative as assert_negative
from tensorflow.python.debugging.assertions import assert_non_negative as assert_non_negative
from tensorflow.python.debugging.assertions import assert_non_positive as assert_non_positive
from tensorflow.python.debugging.assertions import assert_none_equal as assert_none_equal
from tensorflow.python.debugging.assertions import assert_positive as assert_positive
from tensorflow.python.debugging.numerics import assert_all_finite as assert_all_finite
from tensorflow.python.debugging.numerics import check_numerics as check_numerics
from tensorflow.python.debugging.numerics import disable_check_numerics as disable_check_numerics
from tensorflow.python.debugging.numerics import enable_check_numerics as enable_check_numerics
from tensorflow.python.debugging.shape_assertions import assert_rank as assert_rank
from tensorflow.python.debugging.shape_assertions import (
    assert_rank_at_least as assert_rank_at_least,
)
from tensorflow.python.debugging.shape_assertions import assert_rank_in as assert_rank_in
from tensorflow.python.debugging.shape_assertions import assert_scalar as assert_scalar
from tensorflow.python.debugging.shape_assertions import assert_shapes as assert_shapes
from tensorflow.python.debugging.tracebacks import (
    disable_traceback_filtering as disable_traceback_filtering,
)
from tensorflow.python.debugging.tracebacks import (
    enable_traceback_filtering as enable_traceback_filtering,
)
from tensorflow.python.debugging.tracebacks import (
    is_traceback_filtering_enabled as is_traceback_filtering_enabled,
)
from tensorflow.python.debugging.type_assertions import assert_integer as assert_integer
from tensorflow.python.debugging.type_assertions import (
    assert_proper_iterable as assert_proper_iterable,
)
from tensorflow.python.debugging.type_assertions import (
    assert_same_float_dtype as assert_same_float_dtype,
)
from tensorflow.python.debugging.type_assertions import assert_type as assert_type
from tensorflow.python.debugging.type_assertions import is_numeric_tensor as is_numeric_tensor
from tensorflow.python.devices.placement import get_log_device_placement as get_log_device_placement
from tensorflow.python.devices.placement import set_log_device_placement as set_log_device_placement
