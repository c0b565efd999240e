import mpmath
import numpy as np
import pytest
import scipy.special as sc
import scipy.stats

import tensorflow as tf
from tensorflow.python.testing.op_table import Case, floats, table_test
from tensorflow.python.testing.recorded import recorded_test

special = tf.math.special

test_recorded = recorded_test(__file__, "special")

# The function, its reference, and a part of its domain.
UNARY = [
    (tf.math.lgamma, sc.gammaln, -3, 9),
    (tf.math.digamma, sc.psi, 0.2, 9),
    (tf.math.erfinv, sc.erfinv, -0.99, 0.99),
    (tf.math.erfcinv, sc.erfcinv, 0.01, 1.99),
    (tf.math.ndtri, sc.ndtri, 0.01, 0.99),
    (special.dawsn, sc.dawsn, -5, 5),
    (special.expint, sc.expi, 0.1, 5),
    (special.fresnel_sin, lambda x: sc.fresnel(x)[0], -3, 3),
    (special.fresnel_cos, lambda x: sc.fresnel(x)[1], -3, 3),
    (special.spence, sc.spence, 0.1, 4),
    *(
        (getattr(special, f"bessel_{name}"), getattr(sc, name), 0.2 if name[0] in "ky" else -5, 5)
        for name in ["i0", "i1", "i0e", "i1e", "j0", "j1", "k0", "k1", "k0e", "k1e", "y0", "y1"]
    ),
]


def positive(*shape):
    return floats(*shape, low=0.3, high=6)


def running(x, axis=0, exclusive=False, reverse=False):
    x = np.moveaxis(x, axis, 0)[:: -1 if reverse else 1]
    sums = np.logaddexp.accumulate(x)[: -1 if exclusive else None]
    return np.moveaxis(sums[:: -1 if reverse else 1], 0, axis)


def exclusive_from_the_end(x):
    return tf.math.cumulative_logsumexp(x, -1, True, True)[..., :-1]


test_table = table_test(
    [
        *(Case(f, want, floats(2, 5, low=low, high=high)) for f, want, low, high in UNARY),
        Case(tf.math.lgamma, sc.gammaln, positive(9).astype(np.float16)),
        Case(lambda x: tf.math.polygamma(2.0, x), lambda x: sc.polygamma(2, x), positive(5)),
        Case(lambda q: tf.math.zeta(2.5, q), lambda q: sc.zeta(2.5, q), positive(5)),
        Case(tf.math.igamma, sc.gammainc, positive(3, 1), positive(4), gradients=1),
        Case(tf.math.igammac, sc.gammaincc, positive(4), positive(3, 4), gradients=1),
        Case(lambda x: tf.math.igamma(2.5, x), lambda x: sc.gammainc(2.5, x), positive(5)),
        Case(
            lambda x: tf.math.betainc(2.0, 3.5, x), lambda x: sc.betainc(2, 3.5, x), positive(5) / 7
        ),
        Case(tf.math.lbeta, lambda x: sc.betaln(x[:, 0], x[:, 1]), positive(3, 2)),
        Case(tf.math.nextafter, np.nextafter, floats(2, 3), floats(3)),
        Case(tf.math.cumulative_logsumexp, running, floats(4, 3) * 9),
        Case(exclusive_from_the_end, lambda x: running(x, -1, True, True), floats(2, 4)),
    ]
)


def spread(low, high, count=400):
    return 10 ** floats(count, low=low, high=high, dtype=np.float64)


@pytest.mark.parametrize(("function", "reference", "low", "high"), UNARY)
def test_accuracy_over_the_whole_range(function, reference, low, high):
    x = np.concatenate([spread(-30, 2.5), spread(-1, 1.5), 1 - spread(-7, 0), [1, 2]])
    x = np.concatenate([x, -x]) if low < 0 else x
    x = x.astype(np.float32)
    want = reference(x.astype(np.float64))
    np.testing.assert_allclose(function(x.astype(np.float64)), want, rtol=2e-12, atol=3e-14)
    with np.errstate(over="ignore"):
        np.testing.assert_allclose(function(x), want.astype(np.float32), rtol=6e-7, atol=1e-37)


@pytest.mark.parametrize(
    ("function", "reference", "arguments"),
    [
        (
            special.dawsn,
            lambda x: mpmath.hyp1f1(1, 1.5, -x * x) * x,
            [(0.51,), (40,), (1e7,), (1e9,)],
        ),
        (special.fresnel_cos, mpmath.fresnelc, [(1.79,), (1.8,), (12.3,), (123456.789,)]),
        (special.fresnel_sin, mpmath.fresnels, [(1e-9,), (2.5,), (9e9 + 0.3,)]),
        (special.bessel_i1e, lambda x: mpmath.besseli(1, x) / mpmath.exp(x), [(101,), (1e9,)]),
        (special.bessel_k0e, lambda x: mpmath.besselk(0, x) * mpmath.exp(x), [(99,), (1e9,)]),
        (tf.math.digamma, mpmath.digamma, [(-0.9999999,), (-1e-30,), (-77.7,)]),
        (
            tf.math.zeta,
            mpmath.zeta,
            [(1.0001, 2), (2, 1), (3, -7.3), (4, -0.2), (60, 1.5), (9, 1e9)],
        ),
        (tf.math.polygamma, mpmath.psi, [(1, 1e-9), (2, -3.4), (200, 100.0), (5, 1e20), (30, 31)]),
        (
            tf.math.igammac,
            lambda a, x: mpmath.gammainc(a, x, regularized=True),
            [(2e5, 2.01e5), (1e-9, 3)],
        ),
        (
            lambda a, x: tf.raw_ops.IgammaGradA(a=a, x=x),
            lambda a, x: -mpmath.diff(lambda s: mpmath.gammainc(s, x, regularized=True), a),
            [(0.01, 1e-5), (0.5, 1.6), (3, 4), (3, 90), (900, 880), (900, 950)],
        ),
    ],
)
def test_hard_arguments(function, reference, arguments):
    with mpmath.workdps(60):
        want = [float(mpmath.re(reference(*map(mpmath.mpf, row)))) for row in arguments]
    np.testing.assert_allclose(function(*np.array(arguments, np.float64).T), want, rtol=3e-12)


def test_digamma_of_negative_floats():
    x = -spread(-1, 3).astype(np.float32)
    np.testing.assert_allclose(tf.math.digamma(x), sc.psi(x.astype(np.float64)), rtol=2e-7)


def test_large_parameters():
    a = np.array([2e5, 2e6, 1e10, 1e18, 1e300])
    np.testing.assert_allclose(tf.math.igamma(a, a), 0.5 + 1 / np.sqrt(18 * np.pi * a), atol=1e-9)
    np.testing.assert_allclose(tf.math.betainc(a, a, 0.5), 0.5, atol=1e-6)
    x = a[:3] + np.sqrt(a[:3])
    slope = tf.raw_ops.RandomGammaGrad(alpha=a[:3], sample=x)
    np.testing.assert_allclose(slope, 1 + 0.5 / np.sqrt(a[:3]), atol=1e-8)


def test_every_combination_of_extremes_is_a_probability_or_nan():
    edges = np.array([0, 1e-300, 1e-20, 0.5, 1, 1e7, 1e20, 1e300, np.inf, -1, np.nan])
    a, b, x = np.ix_(edges, edges, edges)
    for result in (tf.math.igamma(a, x), tf.math.igammac(a, x), tf.math.betainc(a, b, x)):
        assert not np.any((result < 0) | (result > 1))
    assert np.isfinite(tf.math.igamma(a, x)[1:8, :, :9]).all()
    assert np.isfinite(tf.math.betainc(a, b, x)[1:7, 1:7, :5]).all()
    assert not np.any(tf.math.zeta(a, x)[..., :9] < 0)
    assert not np.any(tf.raw_ops.IgammaGradA(a=a, x=x) > 0)


def test_running_sums_of_infinities():
    x = [-np.inf, -np.inf, 1000, 1000, np.inf, np.inf, 0, np.nan, 0]
    with np.errstate(invalid="ignore"):
        np.testing.assert_allclose(tf.math.cumulative_logsumexp(x), np.logaddexp.accumulate(x))


def test_sobol_points_in_every_dimension():
    engine = scipy.stats.qmc.Sobol(3667, scramble=False).fast_forward(70001)
    np.testing.assert_array_equal(
        tf.math.sobol_sample(3667, 99, 70000, tf.float64), engine.random(99)
    )
    with pytest.raises(tf.errors.InvalidArgumentError, match="at most 3667"):
        tf.math.sobol_sample(3668, 1)


@pytest.mark.parametrize("name", ["i0e", "i1e"])
def test_scaled_bessel_of_extreme_floats(name):
    x = np.array([0, -1e-38, 1e4, -1e20, 3e38, np.inf, -np.inf, np.nan], np.float32)
    want = getattr(sc, name)(x.astype(np.float64))
    np.testing.assert_allclose(getattr(special, f"bessel_{name}")(x), want, rtol=2e-7, atol=1e-38)
