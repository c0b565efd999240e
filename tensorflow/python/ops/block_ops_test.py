import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.testing.op_table import Case, floats, table_test

WIDE = floats(2, 2, 6, 2)
DEEP = np.concatenate([WIDE[:, row::2, column::2] for row, column in np.ndindex(2, 2)], -1)
WIDE_FIRST, DEEP_FIRST = np.moveaxis(WIDE, -1, 1), np.moveaxis(DEEP, -1, 1)

test_blocks = table_test(
    [
        Case(tf.nn.space_to_depth, DEEP, WIDE, 2),
        Case(tf.nn.depth_to_space, WIDE, DEEP, 2),
        Case(tf.nn.space_to_depth, DEEP_FIRST, WIDE_FIRST, 2, "NCHW"),
        Case(tf.nn.depth_to_space, WIDE_FIRST, DEEP_FIRST, 2, "NCHW"),
    ]
)


@pytest.mark.parametrize("function", [tf.nn.space_to_depth, tf.nn.depth_to_space])
@pytest.mark.parametrize("block_size", [1, 3])
def test_blocks_must_fit(function, block_size):
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"at least 2|a multiple of"):
        function(WIDE, block_size)
