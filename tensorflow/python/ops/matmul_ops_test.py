import itertools

import ml_dtypes
import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.framework import raw
from tensorflow.python.testing.op_table import Case, floats, ints, table_test

FLIPS = (None, "transpose", "adjoint")


def flipped(x, flip):
    if flip is None:
        return x
    return np.swapaxes(x.conj() if flip == "adjoint" else x, -1, -2)


def product(a_batch, b_batch, flip_a=None, flip_b=None, dtype=np.float32):
    return Case(
        tf.matmul,
        lambda a, b: flipped(a, flip_a) @ flipped(b, flip_b),
        flipped(floats(*a_batch, 2, 3, dtype=dtype), flip_a),
        flipped(floats(*b_batch, 3, 4, dtype=dtype), flip_b),
        options={f"{flip}_{x}": True for flip, x in [(flip_a, "a"), (flip_b, "b")] if flip},
        name=f"{a_batch}-{b_batch}-{flip_a}-{flip_b}-{np.dtype(dtype)}",
    )


test_matmul = table_test(
    [
        *(
            product(batch, (), *flips, np.complex64)
            for batch in [(), (2,)]
            for flips in itertools.product(FLIPS, FLIPS)
        ),
        *(
            product(*batches, *flips)
            for batches in [((), ()), ((2,), (2,)), ((2, 1), (3,)), ((), (2,)), ((2, 2), (1,))]
            for flips in itertools.product(FLIPS[:2], FLIPS[:2])
        ),
        *(
            product((2,), (), dtype=dtype)
            for dtype in (np.float16, ml_dtypes.bfloat16, np.float64, np.complex128)
        ),
        Case(tf.matmul, np.matmul, floats(3, 70, 90), floats(3, 90, 50), gradients=0),
        Case(tf.matmul, np.matmul, floats(2, 0), floats(0, 3), name="no-depth"),
        Case(tf.matmul, np.matmul, floats(0, 2, 3), floats(3, 3), name="no-batch"),
        Case(tf.matmul, np.matmul, floats(2, 2, 0), floats(0, 3), name="batch-no-depth"),
        Case(tf.matmul, np.matmul, ints(2, 19, 70), ints(70, 5), name="int32"),
        Case(
            tf.matmul,
            lambda a, b: a.T @ b.T,
            *(ints(3, 3, low=0, high=2**62, dtype=np.uint64) for _ in range(2)),
            options={"transpose_a": True, "transpose_b": True},
            name="wraps",
        ),
        Case(
            tf.matmul,
            lambda a, b: a.astype(np.int32) @ b,
            ints(2, 40, low=-128, high=128, dtype=np.int8),
            ints(40, 3, low=0, high=256, dtype=np.uint8),
            options={"output_type": tf.int32},
            dtype=tf.int32,
        ),
        Case(
            tf.matmul,
            [[4096.0]],
            np.ones((1, 4096), np.float16),
            np.ones((4096, 1), np.float16),
            gradients=0,
            name="long-half",
        ),
        Case(raw.BatchMatMul, np.matmul, floats(2, 2, 3), floats(2, 3, 2)),
        Case(tf.linalg.matvec, lambda a, b: np.einsum("bij,j", a, b), floats(2, 3, 4), floats(4)),
        Case(
            tf.linalg.matvec,
            lambda a, b: b @ a,
            floats(3, 4),
            floats(2, 3),
            options={"transpose_a": True},
        ),
    ]
)


def invertible(*batch, dtype=np.float32):
    return floats(*batch, 3, 3, dtype=dtype) + 7 * np.eye(3, dtype=dtype)[::-1]


test_solve = table_test(
    [
        *(
            Case(
                tf.linalg.solve,
                np.linalg.solve,
                invertible(2, dtype=dtype),
                floats(2, 3, 2, dtype=dtype),
            )
            for dtype in (np.float16, np.float32, np.float64, np.complex64)
        ),
        Case(
            tf.linalg.solve,
            lambda a, b: np.linalg.solve(a.conj().T, b),
            invertible(dtype=np.complex128),
            floats(3, 1, dtype=np.complex128),
            options={"adjoint": True},
        ),
        Case(tf.linalg.solve, np.linalg.solve, floats(0, 0), floats(0, 2), name="empty"),
    ]
)


def test_sparse_hints_let_bfloat16_meet_float32():
    result = tf.matmul(tf.ones([1, 2]), tf.ones([2, 1], tf.bfloat16), b_is_sparse=True)
    assert result.dtype == tf.float32
    assert result.numpy().tolist() == [[2.0]]


@pytest.mark.parametrize(
    ("a", "b", "options", "error", "message"),
    [
        ([2, 3], [2, 3], {}, tf.errors.InvalidArgumentError, "3 columns but the second has 2 rows"),
        ([2, 2, 2], [3, 2, 2], {}, tf.errors.InvalidArgumentError, "BatchMatMulV2"),
        ([3], [3, 2], {}, ValueError, "at least rank 2"),
        ([2, 2], [2, 2], {"transpose_a": True, "adjoint_a": True}, ValueError, "only one"),
        ([2**31 - 1, 0], [0, 2**31 - 1], {}, tf.errors.ResourceExhaustedError, "memory"),
    ],
)
def test_bad_products(a, b, options, error, message):
    with pytest.raises(error, match=message):
        tf.matmul(tf.ones(a), tf.ones(b), **options)


@pytest.mark.parametrize(
    ("matrix", "rhs", "message"),
    [
        (np.ones((2, 2)), np.ones((2, 1)), "not invertible"),
        (np.full((2, 2), np.nan), np.ones((2, 1)), "not invertible"),
        (np.ones((2, 3)), np.ones((2, 1)), "rows and columns"),
        (np.eye(2), np.ones((3, 1)), "rows of matrix and rhs"),
        (np.eye(2), np.ones((3, 2, 1)), "batch shapes"),
    ],
)
def test_bad_systems(matrix, rhs, message):
    with pytest.raises(tf.errors.InvalidArgumentError, match=message):
        tf.linalg.solve(matrix, rhs)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("sizes", [(4, 4, 4), (3, 3, 1), (1, 8, 2), (8, 0, 3), (2, 5, 3)], ids=str)
@pytest.mark.parametrize("batches", [((999,), (999,)), ((), (7,)), ((7,), (1,)), ((2, 1), (3,))])
def test_batches_of_tiny_matrices(dtype, sizes, batches):
    generator = np.random.default_rng(0)
    a = generator.integers(-9, 9, batches[0] + sizes[:2]).astype(dtype)
    b = generator.integers(-9, 9, batches[1] + sizes[1:]).astype(dtype)
    np.testing.assert_array_equal(tf.matmul(a, b), a @ b)
    turned = tf.matmul(a.swapaxes(-1, -2), b.swapaxes(-1, -2), transpose_a=True, transpose_b=True)
    np.testing.assert_array_equal(turned, a @ b)
