"""Gradients to second order, among them those that upstream lacks, against dense arithmetic."""

import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.ops.linalg.sparse import sparse_csr_matrix_ops as csr
from tensorflow.python.testing.op_table import Case, floats, table_test

A = [[2, 1], [0, 3], [2, 0], [0, 1]]
B = [[0, 1], [1, 1], [2, 1]]
SHAPE = [3, 4]


def sparse(indices, values):
    return tf.SparseTensor(indices, values, SHAPE)


def dense(indices, values):
    result = np.zeros(SHAPE, values.dtype)
    result[tuple(np.transpose(indices))] = values
    return result


def densified(result):
    if not isinstance(result, tf.SparseTensor):
        return result
    return tf.sparse.to_dense(tf.sparse.reorder(result))


def case(name, function, reference, *others, dtype=np.float32, **options):
    """A row whose functions take two sparse matrices, or their dense forms, and then `others`."""
    return Case(
        lambda a, b, *rest: densified(function(sparse(A, a), sparse(B, b), *rest)),
        lambda a, b, *rest: reference(dense(A, a), dense(B, b), *rest),
        floats(4, dtype=dtype),
        floats(3, dtype=dtype),
        *others,
        **{"static_shape": False, "name": name, **options},
    )


def sparse_product(a, b):
    a, b = (
        csr.sparse_tensor_to_csr_sparse_matrix(x.indices, x.values, x.dense_shape)
        for x in (a, tf.sparse.transpose(b))
    )
    product = csr.sparse_matrix_sparse_mat_mul(a, b, a.dtype)
    return csr.csr_sparse_matrix_to_sparse_tensor(product, a.dtype)


def masked_softmax(a, b):
    powers = np.exp(a) * (a != 0)
    return np.nan_to_num(powers / powers.sum(1, keepdims=True))


def add_at_entries(a, b, x):
    return a.with_values(
        tf.raw_ops.SparseDenseCwiseAdd(
            sp_indices=a.indices, sp_values=a.values, sp_shape=a.dense_shape, dense=x
        )
    )


def pooling(function, scale, sparse_gradient):
    return Case(
        function,
        lambda x, *_: np.stack([(x[3] + x[0] + x[3]) * scale, 0 * x[0], x[1]]),
        floats(4, 2),
        [3, 0, 3, 1],
        [0, 0, 0, 2],
        options={"sparse_gradient": sparse_gradient},
        static_shape=False,
        name=f"sparse_gradient={sparse_gradient}",
    )


test_gradients = table_test(
    [
        case("add", tf.sparse.add, np.add),
        case("add_dense", lambda a, b, x: tf.sparse.add(a, x), lambda a, b, x: a + x, floats(3, 4)),
        case("add_at_entries", add_at_entries, lambda a, b, x: (a + x) * (a != 0), floats(4)),
        case("maximum", tf.sparse.maximum, np.maximum),
        case("minimum", tf.sparse.minimum, np.minimum),
        case("concat", lambda *both: tf.sparse.concat(1, both), lambda *both: np.hstack(both)),
        case("slice", lambda a, b: tf.sparse.slice(a, [1, 0], [2, 2]), lambda a, b: a[1:, :2]),
        case(
            "fill_empty_rows",
            lambda a, b, x: tf.sparse.fill_empty_rows(a, x)[0],
            lambda a, b, x: a + dense([[1, 0]], x),
            floats(),
        ),
        case("sum", lambda a, b: tf.sparse.reduce_sum(a, 0), lambda a, b: a.sum(0)),
        case("softmax", lambda a, b: tf.sparse.softmax(a), masked_softmax),
        case("sparse_product", sparse_product, lambda a, b: a @ b.T),
        *(
            case(name, function, reference, floats(*shape, dtype=np.complex64), dtype=np.complex64)
            for name, function, reference, shape in [
                ("multiply", lambda a, b, x: a * x, lambda a, b, x: a * x, (3, 1)),
                ("divide", lambda a, b, x: a / x, lambda a, b, x: a / x, (4,)),
                (
                    "matmul",
                    lambda a, b, x: tf.sparse.sparse_dense_matmul(a, x),
                    lambda a, b, x: a @ x,
                    (4, 2),
                ),
                (
                    "adjoints",
                    lambda a, b, x: tf.sparse.sparse_dense_matmul(a, x, True, True),
                    lambda a, b, x: (x @ a).conj().T,
                    (2, 3),
                ),
            ]
        ),
        Case(
            lambda x, y: tf.raw_ops.SparseToDense(
                sparse_indices=[1, 3], output_shape=[4], sparse_values=x, default_value=y
            ),
            lambda x, y: np.stack([y, x, y, x]),
            floats(),
            floats(),
            name="one_value",
        ),
        *(
            pooling(function, scale, sparse_gradient)
            for sparse_gradient in (False, True)
            for function, scale in [
                (tf.sparse.segment_sum, 1),
                (tf.sparse.segment_mean, 1 / 3),
                (tf.sparse.segment_sqrt_n, 3**-0.5),
            ]
        ),
    ]
)


def test_a_large_product_is_accurate():
    generator = np.random.default_rng(0)
    a = generator.uniform(size=(3, 700)) * (generator.uniform(size=(3, 700)) < 0.6)
    b = generator.uniform(size=(700, 600))
    product = tf.sparse.sparse_dense_matmul(tf.sparse.from_dense(a.astype("f")), b.astype("f"))
    np.testing.assert_allclose(product, a @ b, rtol=1e-6)


def test_a_sum_keeps_nan():
    total = tf.sparse.add(sparse(B, [np.nan, 1, 1]), sparse(B, [1.0, -1, 1]), threshold=0.5)
    np.testing.assert_array_equal(total.values, [np.nan, 2])


def test_batches_of_sparse_matrices_multiply():
    generator = np.random.default_rng(0)
    a, b = (generator.integers(0, 3, shape) for shape in [(2, 3, 4), (2, 4, 5)])
    product = csr.sparse_matrix_sparse_mat_mul(*map(tf.sparse.from_dense, (a, b)), tf.int64)
    np.testing.assert_array_equal(tf.sparse.to_dense(product), a @ b)


@pytest.mark.parametrize("index", [[-1, 0], [3, 0], [0, 4], [2**62, 2**62]])
@pytest.mark.parametrize(
    "function",
    [
        tf.sparse.to_dense,
        tf.sparse.reduce_max,
        tf.io.serialize_many_sparse,
        tf.sets.size,
        lambda s: tf.sparse.reshape(s, [12]),
        lambda s: tf.sparse.split(s, 2, 1),
        lambda s: tf.sparse.concat(0, [s, s]),
        lambda s: tf.sparse.add(s, np.ones(SHAPE, "int32")),
        lambda s: tf.sparse.sparse_dense_matmul(s, np.ones((4, 1), "int32")),
        lambda s: tf.math.bincount(s, axis=-1),
        lambda s: s * [1, 2, 3, 4],
    ],
)
def test_an_index_out_of_bounds_is_refused(function, index):
    with pytest.raises(tf.errors.InvalidArgumentError, match="out of bounds"):
        function(sparse([index], [1]))
