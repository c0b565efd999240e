import numpy as np
import pytest
from scipy import stats

import tensorflow as tf
from tensorflow.python.bindings import _core
from tensorflow.python.testing.recorded import recorded_test

SEED, COUNT = [3, 4], 20000
truncated = tf.random.stateless_parameterized_truncated_normal

test_recorded = recorded_test(__file__, "variates")


def check_fit(samples, distribution):
    """A count stands for a random point of its step in the distribution function."""
    x = np.asarray(samples, np.float64)
    levels = distribution.cdf(x)
    if hasattr(distribution.dist, "pmf"):
        levels -= np.random.default_rng(0).random(x.shape) * distribution.pmf(x)
    assert stats.kstest(levels.ravel(), "uniform").pvalue > 1e-3


@pytest.mark.parametrize("alpha", [0.05, 0.9, 1.0, 2.5, 1e9])
def test_gamma(alpha):
    want = stats.gamma(alpha, scale=0.5)
    check_fit(tf.random.gamma([COUNT], alpha, 2, tf.float64, seed=1), want)
    check_fit(tf.random.stateless_gamma([COUNT], SEED, alpha, 2, tf.float64), want)
    halves = tf.raw_ops.StatelessRandomGammaV2(shape=[COUNT], seed=SEED, alpha=np.float64(alpha))
    check_fit(halves / 2, want)


@pytest.mark.parametrize("rate", [0.1, 9.9, 10, 47.3, 1e6])
def test_poisson(rate):
    check_fit(tf.random.poisson([COUNT], rate, seed=1), stats.poisson(rate))
    check_fit(tf.random.stateless_poisson([COUNT], SEED, rate), stats.poisson(rate))


@pytest.mark.parametrize(("count", "p"), [(1, 0.3), (19, 0.5), (21, 0.5), (900, 0.97), (1e8, 0.2)])
def test_binomial(count, p):
    want, parameters = stats.binom(int(count), p), np.array([count, p])
    check_fit(tf.random.stateless_binomial([COUNT], SEED, *parameters), want)
    check_fit(tf.random.Generator.from_seed(1).binomial([COUNT], *parameters), want)


def test_huge_and_invalid_parameters():
    check_fit(tf.random.poisson([COUNT], 2.0**60, tf.float64, seed=1), stats.norm(2**60, 2**30))
    rare = tf.random.stateless_binomial([COUNT], SEED, np.float64(1e18), np.float64(5e-17))
    check_fit(rare, stats.poisson(50))
    odd = [0, -1, np.nan, np.inf]
    np.testing.assert_array_equal(tf.random.poisson([], odd), [0, np.nan, np.nan, np.inf])
    assert tf.random.stateless_poisson([], SEED, 1e12) == 2**31 - 1
    assert np.isnan(tf.random.stateless_binomial([], SEED, 5.0, np.nan, tf.float32))


@pytest.mark.parametrize(
    ("low", "high"),
    [(-2, 1), (5, np.inf), (-np.inf, -50), (40, 40.05), (-1e-5, 2e-5), (-np.inf, np.inf)],
)
def test_truncated_normal(low, high):
    samples = truncated([COUNT], SEED, *np.array([1, 2, 1 + 2 * low, 1 + 2 * high], np.float64))
    check_fit(samples, stats.truncnorm(low, high, 1, 2))


def quantile_slopes(family, parameters, samples):
    levels = family(*parameters).cdf(samples)
    for step in 1e-6 * np.eye(len(parameters)):
        yield (
            family(*parameters + step).ppf(levels) - family(*parameters - step).ppf(levels)
        ) / 2e-6


def truncnorm(mean, stddev, low, high):
    return stats.truncnorm((low - mean) / stddev, (high - mean) / stddev, mean, stddev)


@pytest.mark.parametrize(
    ("draw", "family", "parameters"),
    [
        (lambda a: tf.random.gamma([9], a, dtype=tf.float64, seed=1), stats.gamma, [0.7]),
        (lambda a: tf.random.stateless_gamma([9], SEED, a, dtype=tf.float64), stats.gamma, [30]),
        (
            lambda a: tf.raw_ops.StatelessRandomGammaV2(shape=[9], seed=SEED, alpha=a),
            stats.gamma,
            [2],
        ),
        (lambda *p: truncated([9], SEED, *p), truncnorm, [1, 2, -1, 2]),
        (lambda *p: truncated([9], SEED, *p), truncnorm, [0, 1, 12, np.inf]),
    ],
)
def test_gradients_follow_the_quantiles(draw, family, parameters):
    parameters = np.array(parameters, np.float64)
    tensors = [tf.constant(value) for value in parameters]
    with tf.GradientTape() as tape:
        tape.watch(tensors)
        samples = draw(*tensors)
    want = [slopes.sum() for slopes in quantile_slopes(family, parameters, samples.numpy())]
    np.testing.assert_allclose(tape.gradient(samples, tensors), want, rtol=1e-5, atol=1e-6)


def test_parameters_broadcast_alike_on_any_number_of_threads():
    counts, probs = [[[10.0]], [[1000.0]]], [0.1, 0.5, 0.9]
    results = []
    for threads in (1, 3, 0):
        _core.set_num_threads(threads)
        results.append(tf.random.stateless_binomial([2, 3000, 3], SEED, counts, probs).numpy())
    np.testing.assert_array_equal(results[0], results[1])
    np.testing.assert_allclose(results[0].mean(1, keepdims=True), np.multiply(counts, probs), 0.06)


def test_threefry():
    # The first of the known answers that Random123 publishes for twenty rounds.
    zeros = tf.random.Generator.from_state([0, 0], "threefry")
    assert zeros.uniform_full_int([2], tf.uint32).numpy().tolist() == [0x6B200159, 0x99BA4EFE]
    assert zeros.state.numpy().tolist() == [512, 0]
    check_fit(zeros.split(2)[1].normal([COUNT]), stats.norm())
    check_fit(zeros.binomial([COUNT], 30.0, 0.5), stats.binom(30, 0.5))
    uniform = tf.random.stateless_uniform([COUNT], SEED, alg="threefry")
    check_fit(uniform, stats.uniform())
    assert np.any(uniform != tf.random.stateless_uniform([COUNT], SEED))


@pytest.mark.parametrize("count", [1, 7, 70000])
def test_index_shuffle_is_a_permutation(count):
    shuffled = tf.random.experimental.index_shuffle(tf.range(count), SEED, count - 1)
    np.testing.assert_array_equal(np.sort(shuffled), np.arange(count))
