import numpy as np
import pytest
from scipy import stats

import tensorflow as tf
from tensorflow.python.testing.op_table import Case, floats, table_test
from tensorflow.python.testing.tracing import KNOWLEDGE, trace

InvalidArgumentError = tf.errors.InvalidArgumentError
SEED = np.array([1, 2], np.int32)
# TensorFlow's stateless_uniform([5], SEED).
UNIFORM = np.array([0.8440604, 0.19204533, 0.9962232, 0.1603874, 0.27199018])


@pytest.fixture(autouse=True)
def _seed():
    tf.random.set_seed(1)


test_table = table_test(
    [
        Case(tf.random.stateless_uniform, UNIFORM, [5], SEED, dtype=tf.float32),
        Case(
            tf.random.stateless_uniform,
            UNIFORM,
            np.array([5]),
            SEED,
            dtype=tf.float32,
            static_shape=False,
        ),
        Case(tf.random.stateless_normal, np.zeros([2, 0]), [2, 0], SEED, dtype=tf.float32),
        Case(
            lambda low, high: tf.random.stateless_uniform([5], SEED, low, high, low.dtype),
            lambda low, high: low + UNIFORM * (high - low),
            floats(5),
            floats(),
        ),
        Case(
            tf.nn.experimental.stateless_dropout,
            lambda x, rate, _: x / (1 - rate) * (rate <= UNIFORM),
            floats(5),
            np.float32(0.25),
            SEED,
        ),
        Case(
            tf.nn.experimental.stateless_dropout,
            lambda x, *_: 2 * x * (UNIFORM >= 0.5),
            floats(3, 5),
            0.5,
            SEED,
            options={"noise_shape": [1, None]},
        ),
        Case(
            tf.random.experimental.stateless_shuffle,
            [4, 10, 2, 6, 5, 3, 7, 9, 1, 8, 0],
            np.arange(11),
            SEED,
        ),
        Case(
            tf.random.stateless_categorical,
            [[1, 1], [0, 0], [3, 3]],
            np.array([[0, np.inf, 9], [1e30, 0, np.nan], [-np.inf] * 3]),
            2,
            SEED,
        ),
    ]
)


@pytest.mark.parametrize(
    ("sample", "distribution"),
    [
        (tf.random.uniform, stats.uniform()),
        (tf.random.normal, stats.norm()),
        (tf.random.truncated_normal, stats.truncnorm(-2, 2)),
    ],
)
def test_distributions(sample, distribution):
    assert stats.kstest(sample([100000]).numpy(), distribution.cdf).pvalue > 1e-3


def test_categorical_frequencies():
    probabilities = np.array([0.1, 0.6, 0.3])
    counts = np.bincount(tf.random.categorical([np.log(probabilities) + 50], 30000)[0])
    assert stats.chisquare(counts, 30000 * probabilities).pvalue > 1e-3


def test_without_seeds_nothing_repeats():
    samples = set()
    for _ in range(3):
        tf.random.set_seed(None)
        samples.add(tf.random.uniform([4]).numpy().tobytes())
        samples.add(
            tf.random.Generator.from_non_deterministic_state().uniform([4]).numpy().tobytes()
        )
    assert len(samples) == 6


def numbers(traced):
    return [float(x) for x in traced.run([])]


def test_each_traced_op_has_a_stream_that_goes_on_across_calls():
    traced = trace(lambda: [tf.random.uniform([], seed=1) for _ in range(2)], [], "shape")
    # As recorded from TensorFlow.
    assert numbers(traced) == [0.055544137954711914] * 2
    assert numbers(traced) == [0.8388307094573975] * 2


def test_traced_ops_without_seeds_are_numbered_within_their_graph():
    def function():
        first = [tf.random.uniform([]), tf.random.uniform([], seed=5), tf.random.uniform([])]
        tf.random.set_seed(9)
        return [*first, tf.random.uniform([])]

    expected = [
        float(tf.raw_ops.RandomUniform(shape=[], dtype=tf.float32, seed=seed, seed2=seed2))
        for seed, seed2 in [(1, 0), (1, 5), (1, 1), (9, 2)]
    ]
    for _ in range(2):
        assert numbers(trace(function, [], "shape")) == expected


@pytest.mark.parametrize("knowledge", KNOWLEDGE)
def test_a_traced_generator_draws_as_an_eager_one(knowledge):
    eager, inside = tf.random.Generator.from_seed(4), tf.random.Generator.from_seed(4)
    x = tf.ones([2, 3])
    traced = trace(lambda x: [inside.normal(tf.shape(x))], [x], knowledge)
    for _ in range(2):
        np.testing.assert_array_equal(traced.run([x])[0], eager.normal([2, 3]))


def test_the_global_generator_can_be_replaced():
    original = tf.random.get_global_generator()
    assert tf.random.get_global_generator() is original
    generator = tf.random.Generator.from_state([1, 2, 3], "philox")
    tf.random.set_global_generator(generator)
    assert tf.random.get_global_generator() is generator
    tf.random.set_global_generator(original)


def test_constant_initializers():
    assert tf.zeros_initializer()([2], tf.bool).numpy().tolist() == [False, False]
    assert tf.ones_initializer()([4], partition_shape=[1]).numpy().tolist() == [1.0]
    assert tf.constant_initializer(3)([2], tf.float32).numpy().tolist() == [3.0, 3.0]
    parted = tf.constant_initializer([1, 2, 3, 4], support_partition=True)
    assert parted([2, 2]).numpy().tolist() == [[1, 2], [3, 4]]
    assert parted([4], partition_shape=[2], partition_offset=[1]).numpy().tolist() == [2, 3]


@pytest.mark.parametrize(
    "initializer",
    [
        tf.ones_initializer(),
        tf.constant_initializer(2.0),
        tf.random_normal_initializer(1.0, 2.0, 3),
        tf.random_uniform_initializer(1.0, 2.0, 3),
    ],
)
def test_an_initializer_is_remade_from_its_config(initializer):
    remade = type(initializer).from_config(initializer.get_config())
    np.testing.assert_array_equal(remade([3]), initializer([3]))


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda: tf.random.uniform([2], dtype=tf.int32), ValueError),
        (lambda: tf.random.uniform([2], dtype=tf.uint8), ValueError),
        (lambda: tf.random.uniform([2], 3, 3, tf.int32), InvalidArgumentError),
        (lambda: tf.random.uniform([2], [1, 2], 5, tf.int32), InvalidArgumentError),
        (lambda: tf.random.uniform(2), InvalidArgumentError),
        (lambda: tf.random.uniform([-2]), InvalidArgumentError),
        (lambda: tf.random.uniform([2**40, 2**40]), InvalidArgumentError),
        (lambda: tf.random.normal([2**50]), tf.errors.ResourceExhaustedError),
        (lambda: tf.random.normal([2], dtype=tf.int32), TypeError),
        (lambda: tf.random.categorical([0.0], 1), InvalidArgumentError),
        (lambda: tf.random.categorical([[]], 1), InvalidArgumentError),
        (lambda: tf.random.categorical([[0.0]], -1), InvalidArgumentError),
        (lambda: tf.random.categorical([[0.0]], 1, tf.float32), ValueError),
        (lambda: tf.random.stateless_uniform([2], [1, 2, 3]), InvalidArgumentError),
        (lambda: tf.random.stateless_uniform([2], SEED, dtype=tf.int32), ValueError),
        (lambda: tf.random.stateless_uniform([2], SEED, alg="dice"), ValueError),
        (
            lambda: tf.raw_ops.StatelessRandomNormalV2(shape=[1], key=[1], counter=[1], alg=1),
            InvalidArgumentError,
        ),
        (
            lambda: tf.raw_ops.RngReadAndSkip(
                resource=tf.Variable(np.int64(1)).handle, alg=1, delta=1
            ),
            InvalidArgumentError,
        ),
        (lambda: tf.random.Generator(state=[1, 2], alg="philox"), ValueError),
        (lambda: tf.nn.dropout([1.0], 1.0), ValueError),
        (lambda: tf.nn.dropout([1.0], [0.1]), ValueError),
        (lambda: tf.nn.dropout([1.0], tf.constant([0.1])), ValueError),
        (lambda: tf.nn.dropout([1], 0.1), ValueError),
        (lambda: tf.constant_initializer([1, 2])([3]), TypeError),
        (lambda: tf.constant_initializer(tf.constant(1)), TypeError),
        (lambda: tf.constant_initializer(1)([4], partition_shape=[2]), ValueError),
        (lambda: tf.ones_initializer()([2], tf.string), ValueError),
        (lambda: tf.zeros_initializer()([2], colour=1), TypeError),
    ],
)
def test_bad_arguments(call, error):
    with pytest.raises(error):
        call()
