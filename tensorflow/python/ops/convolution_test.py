import ml_dtypes
import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.framework import raw
from tensorflow.python.ops import convolution
from tensorflow.python.testing.op_table import Case, floats, ints, table_test


def reference(x, filters, strides, padding, data_format=None, dilations=1):
    """Convolves by adding up shifted copies. `padding` may hold a pair for every axis."""
    rank = filters.ndim - 2
    channels_first = data_format in ("NCW", "NCHW", "NCDHW")
    if channels_first:
        x = np.moveaxis(x, -rank - 1, -1)
    strides, dilations = np.broadcast_to(strides, rank), np.broadcast_to(dilations, rank)
    sizes = np.array(x.shape[-rank - 1 : -1])
    extents = (np.array(filters.shape[:rank]) - 1) * dilations + 1
    if isinstance(padding, str):
        total = np.maximum((sizes - 1) // strides * strides + extents - sizes, 0) * (
            padding == "SAME"
        )
        pairs = np.stack([total // 2, total - total // 2], 1)
    else:
        pairs = np.array(padding[2:] if channels_first else padding[1:-1])
    x = np.pad(x, [(0, 0)] * (x.ndim - rank - 1) + [*pairs, (0, 0)])
    counts = (sizes + pairs.sum(1) - extents) // strides + 1
    groups = x.shape[-1] // filters.shape[-2]
    y = 0
    for tap in np.ndindex(filters.shape[:rank]):
        starts = np.array(tap) * dilations
        shifted = x[(..., *map(slice, starts, starts + counts * strides, strides), slice(None))]
        parts = zip(np.split(shifted, groups, -1), np.split(filters[tap], groups, -1), strict=True)
        y = y + np.concatenate([part @ weights for part, weights in parts], -1)
    return np.moveaxis(y, -1, -rank - 1) if channels_first else y


def transposed_reference(y, filters, shape, *arguments):
    basis = np.eye(np.prod(shape)).reshape(-1, *shape)
    return np.reshape([np.sum(reference(x, filters, *arguments) * y) for x in basis], shape)


def row(function, input_shape, filter_shape, *arguments, dtype=np.float32, **settings):
    x, filters = (
        floats(*shape, low=-1, high=1, dtype=dtype) for shape in (input_shape, filter_shape)
    )
    name = f"{input_shape}-{filter_shape}-{arguments}-{np.dtype(dtype)}"
    return Case(function, reference, x, filters, *arguments, name=name, **settings)


test_convolutions = table_test(
    [
        row(convolution.conv2d, (2, 4, 3, 2), (3, 2, 2, 3), 1, "SAME"),
        row(convolution.conv2d, (1, 5, 6, 2), (2, 3, 2, 2), [2, 3], "VALID"),
        row(convolution.conv2d, (1, 4, 5, 1), (3, 3, 1, 2), 2, "SAME"),
        row(convolution.conv2d, (2, 3, 3, 2), (1, 1, 2, 2), 2, "SAME"),
        row(convolution.conv2d, (1, 5, 5, 1), (2, 2, 1, 2), [1, 2], "SAME", "NHWC", [2, 3]),
        row(convolution.conv2d, (1, 3, 3, 4), (2, 2, 2, 6), 1, [[0, 0], [2, 0], [1, 3], [0, 0]]),
        row(convolution.conv2d, (2, 2, 3, 4), (2, 2, 2, 3), [1, 2], "SAME", "NCHW"),
        row(
            convolution.conv2d,
            (1, 2, 3, 3),
            (2, 2, 1, 2),
            1,
            [[0, 0], [0, 0], [1, 0], [0, 2]],
            "NCHW",
        ),
        row(convolution.conv2d, (2, 2, 3, 3, 1), (2, 2, 1, 2), 1, "VALID", needs="rank"),
        row(convolution.conv2d, (1, 3, 3, 2), (2, 2, 2, 2), 1, "SAME", dtype=np.float16),
        row(
            convolution.conv2d,
            (1, 2, 3, 3),
            (2, 2, 2, 2),
            1,
            "SAME",
            "NCHW",
            dtype=ml_dtypes.bfloat16,
        ),
        row(convolution.conv2d, (4, 16, 16, 9), (3, 3, 9, 21), 1, "SAME", gradients=0),
        row(convolution.conv2d, (0, 3, 3, 1), (2, 2, 1, 2), 1, "SAME"),
        row(convolution.conv2d, (1, 2, 3, 1), (3, 3, 1, 2), 1, "VALID"),
        Case(convolution.conv2d, reference, ints(1, 4, 4, 2), ints(3, 3, 2, 2), 1, "SAME"),
        row(convolution.conv1d, (2, 6, 2), (3, 2, 2), 2, "SAME"),
        row(convolution.conv1d, (1, 2, 6), (2, 2, 3), 1, [[0, 0], [0, 0], [2, 0]], "NCW", 2),
        row(convolution.conv1d, (2, 1, 2, 5), (2, 2, 1), 1, "VALID", "NCW", needs="rank"),
        row(convolution.convolution, (1, 5, 2), (2, 2, 2), 1, "SAME", None, 2, needs="rank"),
        row(convolution.convolution, (1, 4, 4, 1), (2, 2, 1, 2), 2, "VALID", needs="rank"),
        Case(
            convolution.atrous_conv2d,
            lambda x, filters, rate, padding: reference(x, filters, 1, padding, None, rate),
            *(floats(1, 5, 5, 1), floats(2, 2, 1, 2), 2, "SAME"),
        ),
    ]
)


def transposed_row(function, input_shape, filter_shape, *arguments, **settings):
    operands = floats(*input_shape), floats(*filter_shape)
    return Case(
        function, transposed_reference, *operands, *arguments, name=str(arguments), **settings
    )


test_transposes = table_test(
    [
        transposed_row(
            convolution.conv2d_transpose, (1, 2, 3, 2), (3, 3, 1, 2), [1, 4, 5, 1], 2, "SAME"
        ),
        transposed_row(
            convolution.conv2d_transpose,
            (1, 2, 2, 2),
            (2, 1, 1, 2),
            [1, 2, 5, 4],
            2,
            "VALID",
            "NCHW",
        ),
        transposed_row(convolution.conv1d_transpose, (2, 3, 1), (3, 2, 1), [2, 6, 2], 2, "SAME"),
        transposed_row(
            convolution.conv_transpose, (1, 2, 3), (2, 1, 2), [1, 1, 5], 1, "VALID", "NCW", 2
        ),
        Case(
            convolution.atrous_conv2d_transpose,
            lambda y, w, shape, rate, padding: transposed_reference(
                y, w, shape, 1, padding, None, rate
            ),
            *(floats(1, 2, 2, 2), floats(2, 2, 1, 2), [1, 4, 4, 1], 2, "VALID"),
        ),
        Case(
            lambda y, filters: raw.Conv2DBackpropInput([3, 4], filters, y, [1, 2, 2, 1], "SAME"),
            lambda y, filters: transposed_reference(y, filters, [1, 3, 4, 2], 2, "SAME"),
            floats(1, 2, 2, 1),
            floats(2, 2, 2, 1),
            name="spatial-sizes",
        ),
    ]
)


@pytest.mark.parametrize(
    ("input_shape", "filter_shape", "strides", "message"),
    [
        ([1, 4, 4, 3], [3, 3, 2, 1], 1, "has 3 channels but the filter expects 2"),
        ([1, 4, 4, 4], [3, 3, 2, 3], 1, "2 groups"),
        ([1, 4, 4, 0], [3, 3, 0, 1], 1, "input channels"),
        ([2, 8, 8], [1, 3, 3], 1, "rank"),
        ([1, 2, 2, 1], [5, 5, 1, 1], 1, "window"),
        ([1, 4, 4, 1], [0, 3, 1, 1], 1, "empty"),
        ([1, 4, 4, 1], [3, 3, 1, 1], 0, "positive"),
    ],
)
def test_bad_shapes(input_shape, filter_shape, strides, message):
    with pytest.raises(tf.errors.InvalidArgumentError, match=message):
        convolution.conv2d(tf.ones(input_shape), tf.ones(filter_shape), strides, "VALID")


@pytest.mark.parametrize(
    ("output_shape", "error"),
    [
        ([1, 9, 9, 1], tf.errors.InvalidArgumentError),
        ([-1, 8, 8, 1], tf.errors.InvalidArgumentError),
        ([8, 8], ValueError),
    ],
)
def test_bad_output_shapes(output_shape, error):
    with pytest.raises(error):
        convolution.conv2d_transpose(tf.ones([1, 4, 4, 2]), tf.ones([3, 3, 1, 2]), output_shape, 2)


test_volumes = table_test(
    [
        row(convolution.conv3d, (1, 3, 2, 3, 2), (2, 2, 2, 2, 2), [2, 1, 1], "SAME"),
        row(convolution.conv3d, (1, 2, 3, 2, 2), (2, 1, 2, 1, 2), 1, "VALID", "NCDHW", [2, 1, 1]),
        row(convolution.convolution, (2, 1, 2, 2, 2, 1), (2, 1, 2, 1, 2), 1, "SAME", needs="rank"),
        Case(
            convolution.conv_transpose,
            transposed_reference,
            floats(1, 2, 1, 2, 2),
            floats(2, 2, 1, 1, 2),
            (1, 3, 2, 3, 1),
            2,
            "SAME",
        ),
    ]
)
