import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.testing.op_table import Case, floats, table_test

NO_PADDING = [[0, 0]] * 4


def depthwise(x, filter, strides=(1, 1), padding=NO_PADDING, dilations=(1, 1)):
    extents = [(size - 1) * gap + 1 for size, gap in zip(filter.shape, dilations)]
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(x, padding), extents, (1, 2))
    windows = windows[:, :: strides[0], :: strides[1], :, :: dilations[0], :: dilations[1]]
    y = np.einsum("nhwcij,ijcm->nhwcm", windows, filter)
    return y.reshape(*y.shape[:3], y.shape[3] * y.shape[4])


def transposed(linear, shape, gradient):
    """The transpose of a linear function, found one element at a time."""
    units = np.eye(np.prod(shape)).reshape(-1, *shape)
    return np.reshape([np.vdot(linear(unit), gradient) for unit in units], shape)


def around(top, bottom, left, right):
    return [[0, 0], [top, bottom], [left, right], [0, 0]]


def case(x, filter, strides, padding, amounts=None, dilations=(1, 1), **settings):
    return Case(
        tf.nn.depthwise_conv2d,
        lambda x, filter: depthwise(x, filter, strides, amounts or padding, dilations),
        x,
        filter,
        options={"strides": [1, *strides, 1], "padding": padding, "dilations": dilations},
        **settings,
    )


VALID_BY_TWO = {"strides": [1, 2, 2, 1], "padding": "VALID"}

test_depthwise = table_test(
    [
        case(floats(2, 5, 9, 13), floats(3, 3, 13, 1), (1, 1), "SAME", around(1, 1, 1, 1)),
        case(floats(2, 6, 7, 3), floats(3, 2, 3, 2), (2, 2), "SAME", around(0, 1, 0, 1)),
        case(floats(1, 8, 9, 2), floats(2, 3, 2, 3), (1, 1), "VALID", NO_PADDING, (3, 2)),
        case(floats(1, 7, 6, 5), floats(2, 2, 5, 1), (2, 3), around(4, 0, 1, 2), None, (2, 2)),
        case(floats(0, 4, 4, 2), floats(2, 2, 2, 2), (1, 1), "VALID", NO_PADDING),
        case(
            floats(1, 4, 4, 9, dtype=np.float16),
            floats(2, 2, 9, 1, dtype=np.float16),
            (1, 1),
            "VALID",
            NO_PADDING,
        ),
        Case(
            tf.nn.depthwise_conv2d,
            lambda x, f: np.moveaxis(depthwise(np.moveaxis(x, 1, 3), f, (2, 1)), 3, 1),
            floats(2, 3, 6, 5),
            floats(2, 3, 3, 2),
            options={"strides": [1, 1, 2, 1], "padding": "VALID", "data_format": "NCHW"},
        ),
        Case(
            tf.nn.depthwise_conv2d_backprop_input,
            lambda shape, f, g: transposed(lambda x: depthwise(x, f, (2, 2)), shape, g),
            [1, 6, 5, 2],
            floats(3, 2, 2, 2),
            floats(1, 2, 2, 4),
            options=VALID_BY_TWO,
        ),
        Case(
            tf.nn.depthwise_conv2d_backprop_filter,
            lambda x, shape, g: transposed(lambda f: depthwise(x, f, (2, 2)), shape, g),
            floats(2, 6, 5, 2),
            [3, 2, 2, 2],
            floats(2, 2, 2, 4),
            options=VALID_BY_TWO,
        ),
        Case(
            tf.nn.separable_conv2d,
            lambda x, filter, mixer: depthwise(x, filter, (2, 2)) @ mixer[0, 0],
            floats(2, 5, 6, 3),
            floats(3, 3, 3, 2),
            floats(1, 1, 6, 4),
            options=VALID_BY_TWO,
        ),
    ]
)


@pytest.mark.parametrize(
    ("shape", "message"),
    [
        ((1, 1, 3, 1), "4 channels but the filter expects 3"),
        ((0, 1, 4, 1), "empty"),
        ((4,), "filter"),
    ],
)
def test_bad_filters(shape, message):
    with pytest.raises(tf.errors.InvalidArgumentError, match=message):
        tf.nn.depthwise_conv2d(floats(1, 3, 3, 4), floats(*shape), [1, 1, 1, 1], "SAME")


def test_the_pointwise_filter_must_be_one_pixel():
    filter = floats(2, 2, 1, 1)
    with pytest.raises(ValueError, match="pointwise_filter"):
        tf.nn.separable_conv2d(floats(1, 3, 3, 1), filter, filter, [1, 1, 1, 1], "SAME")
