import ml_dtypes
import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.testing.op_table import Case, floats, ints, table_test
from tensorflow.python.testing.tracing import trace

NAN, INF = np.nan, np.inf
AXES = [None, 0, 1, -1, (0, 2), (2, 1), ()]


def norm(x, axis, keepdims):
    return np.sqrt(np.sum(x * x.conj(), axis, keepdims=keepdims)).astype(x.dtype)


def mean(x, axis, keepdims):
    return np.mean(x, axis, keepdims=keepdims).astype(x.dtype)


def wrapping(function):
    return lambda x, axis, keepdims: function(x, axis, x.dtype, keepdims=keepdims)


REFERENCES = {
    tf.reduce_sum: wrapping(np.sum),
    tf.reduce_mean: mean,
    tf.reduce_prod: wrapping(np.prod),
    tf.reduce_max: np.max,
    tf.reduce_min: np.min,
    tf.math.reduce_euclidean_norm: norm,
    tf.reduce_all: np.all,
    tf.reduce_any: np.any,
}
NUMERIC = list(REFERENCES)[:6]
EXTREMES = [tf.reduce_max, tf.reduce_min]


def reduction(function, x, axis=None, keepdims=False, **settings):
    return Case(
        function,
        lambda x: REFERENCES[function](x, axis=axis, keepdims=keepdims),
        x,
        options={"axis": axis, "keepdims": keepdims},
        name=f"{x.dtype}{list(x.shape)}-{axis}-{keepdims}",
        **settings,
    )


def with_zeros():
    return np.array([[2, 0, 3, 5], [0, 4, 0, 7], [1, 2, 3, 0], [2, 3, 4, 5]], np.float32)


test_axes = table_test(
    [reduction(f, floats(2, 3, 4), axis) for f in NUMERIC for axis in AXES]
    + [reduction(f, floats(2, 3, 4), axis, True) for f in NUMERIC for axis in (None, 1, (0, 2))]
    + [reduction(f, floats()) for f in NUMERIC]
    + [reduction(f, floats(*[2] * 9), (0, 2, 4, 6, 8)) for f in NUMERIC]
    + [
        Case(
            f,
            lambda x, axes, f=f: REFERENCES[f](x, axis=tuple(axes), keepdims=False),
            floats(2, 3, 4),
            np.array([-1, 0]),
            static_shape=False,
            name="axes in a tensor",
        )
        for f in NUMERIC
    ]
)

test_dtypes = table_test(
    [
        reduction(f, ints(3, 5, low=1, high=4, dtype=dtype), axis)
        for f in NUMERIC
        for dtype in (np.int8, np.uint16, np.int32, np.uint64)
        for axis in (0, 1)
    ]
    + [
        reduction(f, floats(3, 19, dtype=dtype), 1, gradients=0)
        for f in NUMERIC
        for dtype in (np.float16, ml_dtypes.bfloat16, np.float64)
    ]
    + [
        reduction(f, floats(2, 3, 2, dtype=np.complex64), axis)
        for f in NUMERIC
        if f not in EXTREMES
        for axis in (1, (0, 2))
    ]
    + [
        reduction(f, x, axis)
        for f in (tf.reduce_all, tf.reduce_any)
        for x in (ints(4, 3) > -5, np.zeros([2, 0], bool), ints(5000, 2) < 9)
        for axis in (None, 0, 1)
    ]
)

test_edges = table_test(
    [
        *[reduction(f, ints(5000, 3), axis) for f in NUMERIC for axis in (None, 0)],
        *[
            reduction(f, floats(*shape), axis)
            for f in (tf.reduce_sum, tf.reduce_prod)
            for shape in ((0, 3), (3, 0), (2, 0, 2))
            for axis in (None, 0, 1)
        ],
        *[reduction(tf.reduce_prod, with_zeros(), axis) for axis in (None, 0, 1)],
        *[
            reduction(f, np.array([[1, NAN, 3], [-INF, 2, INF]], np.float32), axis, gradients=0)
            for f in EXTREMES
            for axis in (0, 1)
        ],
        Case(tf.reduce_max, -INF, floats(0), gradients=0),
        Case(tf.reduce_min, 127, ints(0, dtype=np.int8)),
        Case(tf.reduce_mean, NAN, floats(0), gradients=0),
        Case(tf.reduce_mean, 0, ints(0)),
        Case(tf.reduce_mean, 2**63 - 2, np.array([2**63 - 1, 2**63 - 3])),
        Case(tf.reduce_mean, 0.25, np.full(70000, 0.25, np.float16), gradients=0),
        Case(tf.raw_ops.L2Loss, lambda x: (x**2).sum() / 2, floats(3, 5)),
    ]
)


def positions(function, reference, x, axis):
    return Case(
        function,
        lambda x: reference(x, axis or 0),
        x,
        options={"axis": axis},
        dtype=tf.int64,
        name=f"{x.dtype}{list(x.shape)}-{axis}",
    )


def with_nans(dtype):
    x = floats(5, 100, dtype=dtype)
    x[1, [40, 70]] = x[3, 70] = NAN
    x[4] = np.where(np.arange(100) % 2, 0.0, -0.0)
    return x


test_positions = table_test(
    [
        positions(*pair, x, axis)
        for pair in ((tf.argmax, np.argmax), (tf.argmin, np.argmin))
        for x in (
            floats(2, 3, 4),
            ints(3, 1500, low=-999, high=999),
            ints(9, 4) > 0,
            with_nans(np.float32),
            with_nans(np.float16),
        )
        for axis in (None, 1, -1)
    ]
    + [Case(tf.argmax, [1], np.array([[1.0], [2.0]]), 0, tf.int32, dtype=tf.int32)]
)


def scan(function, x, axis, exclusive=False, reverse=False, **settings):
    def reference(x, *_):
        rows = np.moveaxis(x, axis, 0)[:: -1 if reverse else 1]
        combine = np.add if function is tf.cumsum else np.multiply
        if exclusive:
            rows = np.concatenate([np.full_like(rows[:1], combine.identity), rows[:-1]])
        return np.moveaxis(combine.accumulate(rows, 0, x.dtype)[:: -1 if reverse else 1], 0, axis)

    name = f"{x.dtype}{list(x.shape)}-{axis}-{exclusive}-{reverse}"
    return Case(function, reference, x, axis, exclusive, reverse, name=name, **settings)


MODES = [(False, False), (False, True), (True, False), (True, True)]
SCANS = [tf.cumsum, tf.math.cumprod]

test_scans = table_test(
    [scan(f, floats(2, 3, 4), axis, *mode) for f in SCANS for axis in (1, -1) for mode in MODES]
    + [
        scan(f, x, 0, True, True)
        for f in SCANS
        for x in (ints(5, 600), floats(3, dtype=np.complex64), floats(0, 2), floats(1, 2))
    ]
    + [scan(tf.math.cumprod, with_zeros(), 1, *mode, gradients=1) for mode in MODES]
    + [scan(tf.math.cumprod, with_zeros()[0], 0, *mode) for mode in MODES]
    + [
        scan(tf.cumsum, np.array([1, NAN, 2], np.float32), 0, gradients=0),
        scan(tf.cumsum, np.ones(5000, np.float16), 0, gradients=0),
    ]
)


def gradient(function, x):
    x = tf.constant(x)
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = function(x)
    return tape.gradient(y, x).numpy()


def test_equal_extremes_share_the_gradient():
    assert gradient(tf.reduce_max, [3.0, 1.0, 3.0]).tolist() == [0.5, 0, 0.5]


def test_the_gradient_of_a_long_half_mean_does_not_vanish():
    np.testing.assert_allclose(
        gradient(tf.reduce_mean, np.ones(70000, np.float16)), 1 / 70000, 1e-2
    )


def test_reducing_everything_gives_a_scalar_at_any_rank():
    assert trace(lambda x: [tf.reduce_sum(x)], [tf.ones([2])], "nothing").outputs[0].shape == []


@pytest.mark.parametrize(
    ("function", "shape", "arguments", "message"),
    [
        (tf.reduce_sum, [2, 3], [2], "Sum: axis"),
        (tf.reduce_sum, [], [0], "Sum: axis"),
        (tf.reduce_mean, [2, 3], [[1, -1]], "axis 1 is repeated"),
        (tf.argmax, [2, 0], [1], "must not be empty"),
        (tf.argmax, [], [], "ArgMax"),
        (tf.argmin, [40000], [0, tf.int16], "cannot hold the positions"),
        (tf.cumsum, [2], [1], "Cumsum: axis"),
        (tf.cumsum, [2], [[0]], "Cumsum: axis"),
    ],
)
def test_bad_arguments(function, shape, arguments, message):
    with pytest.raises(tf.errors.InvalidArgumentError, match=message):
        function(tf.zeros(shape), *arguments)
    with pytest.raises(ValueError, match=message):
        trace(lambda x: [function(x, *arguments)], [tf.zeros(shape)], "shape")
