import numpy as np
import pytest
import scipy.linalg

import tensorflow as tf
from tensorflow.python.testing.op_table import Case, floats, table_test
from tensorflow.python.testing.recorded import recorded_test

la = tf.linalg
DTYPES = [np.float32, np.complex128]

test_recorded = recorded_test(__file__, "linalg")


def adjoint(x):
    return np.conj(np.swapaxes(x, -1, -2))


def regular(*shape, dtype=np.float32):
    """Well conditioned, with eigenvalues in the right half-plane."""
    return (floats(*shape, dtype=dtype) / shape[-1] ** 0.5 + 4 * np.eye(shape[-1])).astype(dtype)


def hermitian(x):
    return x + la.adjoint(x)


def each(function):
    return lambda x: np.stack([function(matrix) for matrix in x])


def tridiagonal(rows):
    return np.diag(rows[0, :-1], 1) + np.diag(rows[1]) + np.diag(rows[2, 1:], -1)


def hermitian_cholesky(x):
    return la.cholesky(hermitian(x))


def eigh_projector(x):
    """Free of the vectors' signs."""
    values, vectors = la.eigh(x)
    return values, tf.matmul(vectors[..., :1], vectors[..., :1], adjoint_b=True)


def eigh_projector_reference(x):
    values, vectors = np.linalg.eigh(x)
    return values.astype(x.dtype), vectors[..., :1] @ adjoint(vectors[..., :1])


def eig_exponential(x):
    values, vectors = la.eig(x)
    return (vectors * tf.exp(values)[..., None, :]) @ la.inv(vectors)


def polar_factor(x):
    s, u, v = la.svd(x)
    return tf.matmul(u, v, adjoint_b=True), s


def polar_factor_reference(x):
    u, s, v = np.linalg.svd(x, full_matrices=False)
    return u @ v, s


def null_projector(x):
    last = la.svd(x, full_matrices=True)[1][..., -1:]
    return tf.matmul(last, last, adjoint_b=True)


def ridge(a, b):
    return tf.raw_ops.MatrixSolveLs(matrix=a, rhs=b, l2_regularizer=0.5)


def ridge_reference(a, b):
    return np.linalg.solve(adjoint(a) @ a + 0.5 * np.eye(a.shape[-1]), adjoint(a) @ b)


def rows(dtype):
    def square():
        return regular(2, 3, 3, dtype=dtype)

    def plain(*shape):
        return floats(*shape, dtype=dtype)

    yield Case(hermitian_cholesky, lambda x: np.linalg.cholesky(x + adjoint(x)), square())
    yield Case(la.det, np.linalg.det, plain(2, 3, 3))
    yield Case(la.slogdet, np.linalg.slogdet, plain(2, 3, 3))
    yield Case(la.inv, np.linalg.inv, square())
    yield Case(la.inv, lambda x: np.linalg.inv(adjoint(x)), square(), options={"adjoint": True})
    yield Case(la.expm, each(scipy.linalg.expm), plain(2, 3, 3) * 2, tolerance=1e-4, gradients=1)
    yield Case(la.sqrtm, each(scipy.linalg.sqrtm), square())
    yield Case(eigh_projector, eigh_projector_reference, plain(2, 3, 3))
    yield Case(la.eigvalsh, lambda x: np.linalg.eigvalsh(x).astype(x.dtype), plain(3, 3))
    yield Case(
        eig_exponential,
        lambda x: scipy.linalg.expm(x + 0j),
        plain(3, 3),
        dtype=np.result_type(dtype, 1j),
    )
    yield Case(
        la.triangular_solve, lambda a, b: np.linalg.solve(np.tril(a), b), square(), plain(3, 2)
    )
    yield Case(
        la.triangular_solve,
        lambda a, b: np.linalg.solve(adjoint(np.triu(a)), b),
        square(),
        plain(2, 1, 3, 2),
        options={"lower": False, "adjoint": True},
    )
    yield Case(
        la.banded_triangular_solve,
        lambda a, b: np.linalg.solve(np.diag(a[0]) + np.diag(a[1, 1:], -1), b),
        plain(2, 4) + 4,
        plain(2, 4, 2),
    )
    yield Case(
        la.banded_triangular_solve,
        lambda a, b: np.linalg.solve(adjoint(np.diag(a[1]) + np.diag(a[0, :-1], 1)), b),
        plain(2, 4) + 4,
        plain(4, 2),
        options={"lower": False, "adjoint": True},
    )
    yield Case(
        la.tridiagonal_solve,
        lambda a, b: np.linalg.solve(tridiagonal(a), b),
        plain(3, 5),
        plain(5, 2),
    )
    yield Case(la.tridiagonal_matmul, lambda a, b: tridiagonal(a) @ b, plain(3, 4), plain(4, 2))
    yield Case(
        null_projector, lambda x: np.eye(3) - x @ np.linalg.pinv(x), plain(3, 2), needs="shape"
    )
    yield Case(la.tensor_diag, lambda x: np.diag(x.ravel()).reshape(2, 3, 2, 3), plain(2, 3))
    yield Case(la.tensor_diag_part, lambda x: np.einsum("ijij->ij", x), plain(2, 3, 2, 3))
    for height, width in [(4, 2), (2, 4), (3, 3)]:
        a, b = plain(2, height, width), plain(2, height, 2)
        yield Case(la.qr, np.linalg.qr, a)
        yield Case(polar_factor, polar_factor_reference, a)
        yield Case(ridge, ridge_reference, a, b)
        yield Case(la.lstsq, lambda a, b: np.linalg.pinv(a) @ b, a, b, options={"fast": False})


test_table = table_test(
    [
        *(case for dtype in DTYPES for case in rows(dtype)),
        Case(la.logm, each(scipy.linalg.logm), floats(2, 3, 3, dtype=np.complex128)),
        Case(la.cross, np.cross, floats(2, 3), floats(2, 3)),
        Case(la.svd, np.linalg.svdvals, floats(2, 4, 3), options={"compute_uv": False}),
        Case(
            tf.norm,
            lambda x: np.linalg.norm(x, 2, (2, 0), keepdims=True),
            floats(3, 2, 4),
            options={"ord": 2, "axis": [-1, 0], "keepdims": True},
        ),
    ]
)


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.complex128])
@pytest.mark.parametrize("size", [1, 13, 50, 270])
def test_blocked_algorithms_reproduce_their_input(dtype, size):
    def check(got, want):
        np.testing.assert_allclose(got, want, atol=2e-3 if dtype == np.float32 else 1e-10)

    a, b = floats(size, size, dtype=dtype), regular(size, size, dtype=dtype)
    check(la.lu_reconstruct(*la.lu(a)), a)
    check(la.inv(b), np.linalg.inv(b))
    check(la.slogdet(a)[1], np.linalg.slogdet(a)[1])
    check(la.cholesky(b @ adjoint(b)), np.linalg.cholesky(b @ adjoint(b)))
    for lower, triangle in [(True, np.tril(b)), (False, np.triu(b))]:
        check(triangle @ la.triangular_solve(b, a, lower).numpy(), a)
        check(adjoint(triangle) @ la.triangular_solve(b, a, lower, True).numpy(), a)
    a = a[:70, :70]
    for x in (a, a[:, :31], a[:31]):
        for full in (False, True):
            for got, want in zip(
                la.qr(x, full), np.linalg.qr(x, "complete" if full else "reduced")
            ):
                check(got, want)
            s, u, v = map(np.asarray, la.svd(x, full))
            check(u[:, : s.size] * s @ adjoint(v[:, : s.size]), x)
            check(adjoint(u) @ u, np.eye(u.shape[1]))
            check(adjoint(v) @ v, np.eye(v.shape[1]))
    for decompose, x in [(la.eigh, a + adjoint(a)), (la.eig, a)]:
        values, vectors = map(np.asarray, decompose(x))
        check(x @ vectors, vectors * values)
        check(np.linalg.norm(vectors, axis=0), 1)


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_extreme_scales(scale):
    a = floats(4, 4, dtype=np.float64)
    np.testing.assert_allclose(la.qr(a * scale)[1] / scale, np.linalg.qr(a)[1])
    np.testing.assert_allclose(la.eigvalsh(a * scale) / scale, np.linalg.eigvalsh(a))
    np.testing.assert_allclose(la.svd(a * scale, compute_uv=False) / scale, np.linalg.svdvals(a))
    np.testing.assert_allclose(
        np.abs(la.eigvals(a * scale)) / scale, np.sort(np.abs(np.linalg.eigvals(a)))
    )
    np.testing.assert_allclose(la.det(np.diag([scale, scale, 1 / scale, 2 / scale])), 2)


@pytest.mark.parametrize("bad", [np.nan, np.inf])
@pytest.mark.parametrize("function", [la.svd, la.eig, la.eigh, la.sqrtm, la.logm, la.expm, la.pinv])
def test_a_matrix_that_is_not_finite_spoils_only_its_own_results(function, bad):
    x = regular(2, 20, 20, dtype=np.complex128)
    x[0, 5, 3] = bad
    for result in tf.nest.flatten(function(x)):
        assert np.isnan(result[0]).all() and np.isfinite(result[1]).all()


def test_defective_and_singular_matrices():
    jordan = np.eye(40) + np.eye(40, k=1)
    np.testing.assert_allclose(np.abs(la.eig(jordan)[1][0]), 1)
    np.testing.assert_allclose(la.logm(jordan + 0j), scipy.linalg.logm(jordan), atol=1e-12)
    np.testing.assert_array_equal(la.sqrtm(np.zeros((2, 2))), 0)
    assert np.isnan(la.sqrtm(-np.eye(2))).all()
    assert np.isnan(la.logm(np.zeros((2, 2), complex))).all()
    x = la.tridiagonal_solve(np.ones((3, 2)), np.ones(2), perturb_singular=True)
    np.testing.assert_allclose(np.sum(x), 1)


@pytest.mark.parametrize(
    "matrix",
    [
        [[0.0]],
        [[1.0, 2.0], [2.0, 4.0]],
        [[1j, 2.0], [2j, 4.0]],
        np.diag([1e3, 0.0, 2e3]),
        np.ones((3, 3)),
        np.zeros((2, 2)),
    ],
)
def test_the_gradient_of_a_singular_determinant_is_the_cofactors(matrix):
    x, size = tf.constant(np.array(matrix)), len(matrix)
    with tf.GradientTape() as tape:
        tape.watch(x)
        determinant = la.det(x)
    cofactors = [
        (-1) ** (i + j) * np.linalg.det(np.delete(np.delete(matrix, i, 0), j, 1))
        for i, j in np.ndindex(size, size)
    ]
    gradient = tape.gradient(determinant, x).numpy().ravel()
    np.testing.assert_allclose(gradient, np.conj(cofactors), rtol=1e-9, atol=1e-7)
