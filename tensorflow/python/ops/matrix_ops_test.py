import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.testing.op_table import Case, floats, ints, table_test

ALIGNMENTS = ("LEFT_RIGHT", "RIGHT_LEFT", "LEFT_LEFT", "RIGHT_RIGHT")


def packed(matrices, k, align, padding):
    offsets = range(k[1], k[0] - 1, -1)
    diagonals = [np.diagonal(matrices, offset, -2, -1) for offset in offsets]
    longest = max(diagonal.shape[-1] for diagonal in diagonals)
    rows = []
    for offset, diagonal in zip(offsets, diagonals, strict=True):
        gap = longest - diagonal.shape[-1]
        widths = (gap, 0) if align.split("_")[offset < 0] == "RIGHT" else (0, gap)
        rows.append(np.pad(diagonal, [(0, 0), widths], constant_values=padding))
    return np.stack(rows, 1) if len(rows) > 1 else rows[0]


def with_band(matrices, band, k, align):
    places = packed(np.arange(matrices.size).reshape(matrices.shape), k, align, -1)
    result = matrices.copy()
    result.flat[places[places >= 0]] = band[places >= 0]
    return result


def band_rows(shape, k, align):
    matrices = floats(*shape)
    band = packed(floats(*shape), k, align, 5)
    options = {"k": k, "align": align}
    sizes = {"num_rows": shape[1], "num_cols": shape[2]}
    name = f"{shape}-{k}-{align}"
    return [
        Case(
            tf.linalg.diag_part,
            lambda x: packed(x, k, align, 7),
            matrices,
            options={**options, "padding_value": 7},
            name=name,
        ),
        Case(
            tf.linalg.set_diag,
            lambda x, y: with_band(x, y, k, align),
            matrices,
            band,
            options=options,
            name=name,
        ),
        Case(
            tf.linalg.diag,
            lambda y: with_band(np.full(shape, 7.0), y, k, align),
            band,
            options={**options, **sizes, "padding_value": 7},
            name=name,
        ),
    ]


test_bands = table_test(
    [
        *(row for align in ALIGNMENTS for row in band_rows((2, 3, 4), (-2, 2), align)),
        *band_rows((1, 4, 3), (1, 2), "RIGHT_LEFT"),
        *band_rows((1, 4, 3), (-3, -1), "LEFT_RIGHT"),
        *band_rows((2, 2, 3), (-1, -1), "RIGHT_LEFT"),
    ]
)

test_matrices = table_test(
    [
        Case(tf.linalg.diag, np.diag, floats(3)),
        Case(tf.linalg.diag, lambda x: np.diag(x, -2), ints(2), options={"k": -2}),
        Case(
            tf.linalg.diag,
            [[0, 1, 0], [0, 0, 2]],
            np.array([1, 2]),
            options={"k": 1, "num_rows": 2},
        ),
        Case(tf.linalg.diag, np.diag, np.array([True, True])),
        Case(tf.linalg.diag, [[b"a", b""], [b"", b"b"]], np.array([b"a", b"b"])),
        Case(tf.linalg.diag_part, np.diagonal, floats(0, 3)),
        Case(tf.linalg.trace, lambda x: np.trace(x, 0, 1, 2), floats(2, 3, 4)),
        Case(tf.linalg.band_part, lambda x, *_: np.tril(x), floats(2, 3, 4), -1, 0),
        Case(tf.linalg.band_part, lambda x, *_: np.triu(x, -1), floats(5, 2), 1, -1),
        Case(
            tf.linalg.band_part,
            lambda x, *_: np.tril(np.triu(x), 1),
            ints(3, 4),
            np.int64(0),
            np.int64(1),
        ),
        Case(tf.linalg.band_part, [[b"a", b""]], np.array([[b"a", b"b"]]), 0, 0),
        Case(
            tf.linalg.matrix_transpose,
            lambda x: x.swapaxes(1, 2),
            floats(2, 3, 1, dtype=np.complex64),
        ),
        Case(tf.linalg.adjoint, lambda x: x.conj().T, floats(2, 3, dtype=np.complex64)),
        Case(tf.eye, np.eye, 3, dtype=tf.float32),
        Case(tf.eye, np.eye, 0, 2, dtype=tf.float32),
        Case(tf.eye, np.eye, np.int64(2), np.int32(3), dtype=tf.float32, static_shape=False),
        Case(tf.eye, [[[True], [False]]] * 3, 2, 1, [3], tf.bool, dtype=tf.bool),
    ]
)


@pytest.mark.parametrize(
    ("function", "shape", "options", "message"),
    [
        (tf.linalg.diag, [], {}, "rank"),
        (tf.linalg.diag, [2], {"k": 1, "num_rows": 1}, "num_rows is 1"),
        (tf.linalg.diag, [2], {"num_rows": 3, "num_cols": 3}, "larger along one axis"),
        (tf.linalg.diag, [0], {"num_rows": -2}, "num_rows is -2"),
        (tf.linalg.diag, [2, 2], {"k": (-1, 1)}, "names 3 diagonals"),
        (tf.linalg.diag_part, [2, 3], {"k": 3}, "outside"),
        (tf.linalg.diag_part, [2, 3], {"k": -2}, "outside"),
        (tf.linalg.diag_part, [2, 3], {"k": (1, 0)}, "lower diagonal first"),
        (tf.linalg.diag_part, [2, 3], {"k": (0, 1, 2)}, "pair"),
        (tf.linalg.set_diag, [2, 3], {"diagonal": [1.0] * 3}, "must have shape"),
        (tf.linalg.band_part, [2, 3], {"num_lower": 3, "num_upper": 0}, "at most 2"),
        (tf.linalg.trace, [2], {}, "rank"),
    ],
)
def test_bad_arguments(function, shape, options, message):
    with pytest.raises(tf.errors.InvalidArgumentError, match=message):
        function(tf.ones(shape), **options)


def test_python_checks():
    with pytest.raises(TypeError, match="integers"):
        tf.eye(2.0)
    with pytest.raises(ValueError, match="rank 2"):
        tf.linalg.matrix_transpose([1.0])
