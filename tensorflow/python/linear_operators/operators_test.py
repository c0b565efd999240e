"""Each operator against the matrix that NumPy and SciPy build from the same parameters."""

import functools

import numpy as np
import pytest
import scipy.linalg

import tensorflow as tf

L = tf.linalg
DEFINITE = {"is_self_adjoint": True, "is_positive_definite": True}
assert_close = functools.partial(np.testing.assert_allclose, rtol=1e-7, atol=1e-9)


def adjoint(x):
    return np.conj(np.swapaxes(x, -1, -2))


def batched(function, *cores):
    return np.vectorize(function, signature=",".join(cores) + "->(y,z)")


def circulant(spectrum, depth):
    fourier = functools.reduce(np.kron, map(scipy.linalg.dft, spectrum.shape[-depth:]))
    values = spectrum.reshape(*spectrum.shape[:-depth], -1, 1)
    return np.linalg.solve(fourier, values * fourier)


def examples(dtype):
    """By name, a function that makes an operator of tensors, those tensors, and the matrix."""
    generator = np.random.default_rng(0)

    def draw(*shape):
        real, imaginary = generator.normal(size=(2, *shape))
        return real + 1j * imaginary if dtype is np.complex128 else real

    a, b, small, wide = draw(2, 4, 4), draw(4, 4), draw(2, 2), draw(2, 2, 4)
    u, v, d, c, bands = draw(4, 2), draw(2, 4, 2), draw(2, 4), draw(4), draw(2, 3, 4)
    definite, eye, order = (
        a @ adjoint(a) + np.eye(4),
        np.eye(4),
        np.array([[2, 0, 3, 1], [1, 2, 0, 3]]),
    )
    full, diag = L.LinearOperatorFullMatrix, L.LinearOperatorDiag
    tridiagonal = sum(bands[:, i, :, None] * np.eye(4, k=1 - i) for i in range(3))
    unit = d / np.linalg.norm(d, axis=-1, keepdims=True)
    block_diag, zeros = batched(scipy.linalg.block_diag, "(a,b)", "(c,d)"), np.zeros((2, 4, 2))
    found = {
        "full": (full, [a], a),
        "wide": (full, [wide], wide),
        "definite": (lambda x: full(x, **DEFINITE), [definite], definite),
        "diag": (diag, [d], d[..., None] * eye),
        "scaled": (
            lambda x: L.LinearOperatorScaledIdentity(4, x),
            [c[:2]],
            c[:2, None, None] * eye,
        ),
        "identity": (lambda: L.LinearOperatorIdentity(4, [2], dtype), [], np.stack([eye, eye])),
        "zeros": (
            lambda: L.LinearOperatorZeros(4, 2, [2], dtype, is_self_adjoint=False, is_square=False),
            [],
            zeros,
        ),
        "triangular": (L.LinearOperatorLowerTriangular, [a], np.tril(a)),
        "compact": (L.LinearOperatorTridiag, [bands], tridiagonal),
        "sequence": (
            lambda *x: L.LinearOperatorTridiag(x, "sequence"),
            list(bands.swapaxes(0, 1)),
            tridiagonal,
        ),
        "matrix": (lambda x: L.LinearOperatorTridiag(x, "matrix"), [a], np.triu(np.tril(a, 1), -1)),
        "reflection": (
            L.LinearOperatorHouseholder,
            [d],
            eye - 2 * unit[..., None] * np.conj(unit)[:, None],
        ),
        "permutation": (lambda x: L.LinearOperatorPermutation(x, dtype), [order], eye[order]),
        "toeplitz": (
            L.LinearOperatorToeplitz,
            [d, c],
            batched(scipy.linalg.toeplitz, "(a)", "(a)")(d, c),
        ),
        "adjoint": (lambda x: L.LinearOperatorAdjoint(full(x)), [a], adjoint(a)),
        "inversion": (lambda x: L.LinearOperatorInversion(full(x)), [a], np.linalg.inv(a)),
        "update": (
            lambda x, *rest: L.LinearOperatorLowRankUpdate(diag(x), *rest),
            [c, u, d[:, :2], v],
            np.diag(c) + u * d[:, None, :2] @ adjoint(v),
        ),
        "definite update": (
            lambda x, y: L.LinearOperatorLowRankUpdate(full(x, **DEFINITE), y),
            [definite, u],
            definite + u @ adjoint(u),
        ),
        "composition": (lambda *x: L.LinearOperatorComposition(map(full, x)), [b, a], b @ a),
        "narrowing": (lambda *x: L.LinearOperatorComposition(map(full, x)), [wide, u], wide @ u),
        "kronecker": (
            lambda *x: L.LinearOperatorKronecker(map(full, x)),
            [small, a],
            batched(np.kron, "(a,b)", "(c,d)")(small, a),
        ),
        "wide kronecker": (
            lambda *x: L.LinearOperatorKronecker(map(full, x)),
            [wide[0], small],
            np.kron(wide[0], small),
        ),
        "block diagonal": (
            lambda *x: L.LinearOperatorBlockDiag(map(full, x)),
            [small, a],
            block_diag(small, a),
        ),
        "block triangular": (
            lambda x, y, z: L.LinearOperatorBlockLowerTriangular([[full(x)], [full(y), full(z)]]),
            [b, wide, small],
            block_diag(b, small) + np.pad(wide, [(0, 0), (4, 0), (0, 2)]),
        ),
    }
    classes = (L.LinearOperatorCirculant, L.LinearOperatorCirculant2D, L.LinearOperatorCirculant3D)
    for depth, cls in enumerate(classes, 1):
        spectrum = np.fft.fftn(draw(2, *(3, 2, 2)[:depth]), axes=range(1, depth + 1))
        make = functools.partial(cls, input_output_dtype=dtype)
        found[f"circulant {depth}"] = make, [spectrum], circulant(spectrum, depth)
    return found, draw


NAMES = list(examples(np.float64)[0])


def check_pairs(pairs):
    for label, (got, want) in pairs.items():
        assert got.shape == np.shape(want), label
        assert_close(got, want, err_msg=label)


def method_results(operator, matrix, x, y):
    """`x` fits the columns, and `y` the rows."""
    results = {
        "dense": (operator.to_dense(), matrix),
        "shape": (operator.shape_tensor(), matrix.shape),
        "matmul": (operator.matmul(x), matrix @ x),
        "adjoint matmul": (operator.matmul(adjoint(y), True, True), adjoint(matrix) @ y),
        "matvec": (operator.matvec(x[..., 0]), (matrix @ x)[..., 0]),
        "diagonal": (operator.diag_part(), np.diagonal(matrix, 0, -2, -1)),
        "trace": (operator.trace(), np.trace(matrix, 0, -2, -1)),
        "sum": (operator.add_to_tensor(x[0, 0, :, 0]), matrix + x[0, 0, :, 0]),
        "adjoint": (operator.H.to_dense(), adjoint(matrix)),
    }
    if matrix.shape[-1] == matrix.shape[-2]:
        results |= {
            "solve": (operator.solve(y), np.linalg.solve(matrix, y)),
            "adjoint solve": (operator.solve(x, adjoint=True), np.linalg.solve(adjoint(matrix), x)),
            "determinant": (operator.determinant(), np.linalg.det(matrix)),
            "log": (operator.log_abs_determinant(), np.linalg.slogdet(matrix)[1]),
            "inverse": (operator.inverse().to_dense(), np.linalg.inv(matrix)),
            "cond": (operator.cond(), np.linalg.cond(matrix)),
            "square": ((operator @ operator).to_dense(), matrix @ matrix),
        }
    if operator.is_self_adjoint:
        values = tf.sort(tf.math.real(operator.eigvals()))
        results["eigenvalues"] = values, np.linalg.eigvalsh(matrix)
    if operator.is_self_adjoint and operator.is_positive_definite:
        results["cholesky"] = operator.cholesky().to_dense(), np.linalg.cholesky(matrix)
    return results


@pytest.mark.parametrize("dtype", [np.float64, np.complex128])
@pytest.mark.parametrize("name", NAMES)
def test_methods(name, dtype):
    found, draw = examples(dtype)
    make, parameters, matrix = found[name]
    operator = make(*parameters)
    assert operator.shape == matrix.shape
    x, y = (draw(3, 1, size, 2) for size in matrix.shape[:-3:-1])
    check_pairs(method_results(operator, matrix, x, y))
    if matrix.ndim > 2:
        assert_close(operator[1].to_dense(), matrix[1])
        assert_close(operator[None, ::-1].to_dense(), matrix[None, ::-1])


@pytest.mark.parametrize("name", [name for name in NAMES if name != "narrowing"])
def test_unknown_sizes(name):
    found, draw = examples(np.float64)
    make, parameters, matrix = found[name]
    x, y = (draw(3, 1, size, 2) for size in matrix.shape[:-3:-1])
    specs = [tf.TensorSpec([None] * each.ndim, each.dtype) for each in parameters]
    expected = {}

    @tf.function(input_signature=specs, autograph=False)
    def run(*tensors):
        pairs = method_results(make(*tensors), matrix, x, y)
        expected.update({label: want for label, (_, want) in pairs.items()})
        return {label: got for label, (got, _) in pairs.items()}

    check_pairs({label: (got, expected[label]) for label, got in run(*parameters).items()})


@pytest.mark.parametrize("name", NAMES)
def test_variables_are_read_late_and_pass_through_functions(name):
    make, parameters, matrix = examples(np.float64)[0][name]
    variables = [tf.Variable(np.ones_like(each)) for each in parameters]
    holder = tf.Module()
    holder.operator = make(*variables)
    for variable, value in zip(variables, parameters):
        variable.assign(value)
    assert {id(each) for each in holder.variables} == {id(each) for each in variables}
    trainable = [each for each in variables if not each.dtype.is_integer]
    with tf.GradientTape() as tape:
        dense = tf.function(lambda operator: operator.to_dense())(holder.operator)
    assert_close(dense, matrix)
    assert all(each is not None for each in tape.gradient(dense, trainable))
    assert_close(tf.function(lambda: make(*parameters))().to_dense(), matrix)


def test_gradient_with_respect_to_an_operator():
    operator = L.LinearOperatorDiag([2.0, 3.0])
    with tf.GradientTape() as tape:
        tape.watch(operator)
        determinant = operator.determinant()
    np.testing.assert_allclose(tape.gradient(determinant, operator).diag, [3, 2], rtol=1e-6)


def test_a_users_operator():
    class Doubling(L.LinearOperator):
        def __init__(self):
            self.factor = tf.Variable(2.0)
            super().__init__(tf.float32, is_square=True)

        def _shape(self):
            return tf.TensorShape([2, 2])

        def _matmul(self, x, adjoint=False, adjoint_arg=False):
            return self.factor * (L.adjoint(x) if adjoint_arg else x)

    product = Doubling() @ L.LinearOperatorDiag([1.0, 4.0])
    solved = tf.function(lambda operator: operator.solvevec([2.0, 2.0]))(product)
    np.testing.assert_allclose(solved, [1, 0.25])
    assert product.determinant() == 16 and len(product.trainable_variables) == 1


def test_conjugate_gradient_leaves_solved_members_alone():
    operator = L.LinearOperatorDiag([1.0, 2.0, 4.0], **DEFINITE)
    state = L.experimental.conjugate_gradient(operator, [[0.0, 0.0, 0.0], [1.0, 1.0, 1.0]])
    np.testing.assert_allclose(state.x, [[0, 0, 0], [1, 0.5, 0.25]], rtol=1e-5)


def test_hermitian_spectra():
    L.LinearOperatorCirculant([1, 2 + 1j, 2 - 1j]).assert_hermitian_spectrum()
    with pytest.raises(tf.errors.InvalidArgumentError, match="Hermitian"):
        L.LinearOperatorCirculant([1.0, 2.0, 3.0]).assert_hermitian_spectrum()
