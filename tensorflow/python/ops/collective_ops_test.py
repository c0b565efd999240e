"""Collectives in a group of one. The parallel device's tests have larger groups."""

import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.framework import raw
from tensorflow.python.ops import collective_ops
from tensorflow.python.testing.op_table import Case, floats, table_test


def send(x):
    return collective_ops.broadcast_send(x, x.shape, x.dtype, 1, 1, 1)


def constant(x):
    return raw._EagerConst(x)


test_one_participant_keeps_its_tensor = table_test(
    [
        Case(collective_ops.all_reduce, lambda x, *keys: x, floats(2, 3), 1, 1, 1),
        Case(collective_ops.all_reduce_v2, lambda x, *keys: x, floats(2, 3), 1, 1, 1),
        *(
            Case(function, lambda x, *keys: x, floats(2), 1, 1, 1, gradients=0, static_shape=False)
            for function in (collective_ops.all_gather, collective_ops.all_gather_v2)
        ),
        Case(collective_ops.broadcast_send_v2, lambda x, *keys: x, floats(2), 1, 1, 1, gradients=0),
        Case(send, np.copy, floats(2), gradients=0),
        Case(constant, np.copy, floats(2), gradients=0),
    ]
)


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: collective_ops.all_reduce_v2(1.0, 0, 1, 1), "must be positive"),
        (lambda: collective_ops.all_reduce_v2(1.0, [1, 1], 1, 1), "must be a scalar"),
        (lambda: collective_ops.all_gather(1.0, 1, 1, 1), "input"),
        (lambda: collective_ops.broadcast_recv([], tf.float32, 1, 1, 1), "one sender"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(tf.errors.InvalidArgumentError, match=message):
        call()
