"""For the same seeds, samples equal TensorFlow's.

Run this file with an interpreter that has Google's TensorFlow to record its results again.
"""

import json
import pathlib
from functools import partial

import numpy as np
import pytest

import tensorflow as tf

RECORDING = pathlib.Path(__file__).parent / "testdata" / "seeded_values.json"
FLOATS = ["float16", "bfloat16", "float32", "float64"]
SEED = [12, -34]
LOGITS = np.log([[0.1, 0.2, 0.3, 0.4], [0.25, 0.25, 0.25, 0.25], [0.7, 0.1, 0.1, 0.1]])


def twice(sample, *arguments, **options):
    """The second call shows how far the first advanced the stream."""
    return lambda: [sample(*arguments, **options) for _ in range(2)]


def seeds(global_seed, op_seed):
    results = []
    for _ in range(2):
        tf.random.set_seed(global_seed)
        results += [tf.random.uniform([2], seed=op_seed) for _ in range(2)]
    return results


def generator_calls():
    generator = tf.random.Generator.from_seed(2**70 + 5)
    return [
        generator.normal([3], 1.0, 2.0),
        generator.truncated_normal([3]),
        generator.uniform([], -1, 1, tf.float64),
        generator.uniform([3], -5, 5, tf.int64),
        generator.uniform_full_int([3]),
        generator.skip(7),
        generator.make_seeds(2),
        *[child.state for child in generator.split(2)],
        tf.random.Generator(copy_from=generator).uniform([2]),
        generator.state,
    ]


def generator_resets():
    generator = tf.random.Generator.from_key_counter(2**64 - 3, [2**64 - 1, 4], "philox")
    results = [generator.key, generator.uniform([9]), tf.identity(generator.state)]
    for reset, arguments in [
        (generator.reset, [[1, 2, 3]]),
        (generator.reset_from_seed, [[8, 9]]),
        (generator.reset_from_key_counter, [1, [2, 3]]),
    ]:
        reset(*arguments)
        results.append(generator.uniform([2]))
    return results


def ones():
    return tf.constant(np.ones([2, 6], np.float32))


CASES = {
    **{
        f"seeds {pair}": partial(seeds, *pair)
        for pair in [(7, None), (0, None), (None, 3), (None, 0), (0, 0), (7, 3), (2**40, -2)]
    },
    **{
        f"{name} {dtype}": twice(getattr(tf.random, name), [20001], dtype=dtype, seed=3)
        for name in ["uniform", "normal", "truncated_normal"]
        for dtype in FLOATS
    },
    **{
        f"{name} {dtype}": partial(getattr(tf.random, name), [2, 3], SEED, 0.5, 2.0, dtype)
        for name in ["stateless_uniform", "stateless_normal", "stateless_truncated_normal"]
        for dtype in FLOATS
    },
    **{
        f"all of {dtype}": partial(tf.random.stateless_uniform, [3], SEED, None, None, dtype)
        for dtype in ["int32", "int64", "uint32", "uint64"]
    },
    "uniform int32": twice(tf.random.uniform, [5001], -(2**31), 2**31 - 5, tf.int32, seed=3),
    "uniform int64": twice(tf.random.uniform, [5001], -3, 2**40, tf.int64, seed=3),
    "uniform with broadcast bounds": lambda: tf.random.uniform([2, 2], [0, 10], [1, 20]),
    "normal with broadcast parameters": lambda: tf.random.normal([2], [0, 10], [[1], [2]]),
    "shuffle": twice(tf.random.shuffle, np.arange(3002), seed=3),
    "shuffle rows": twice(tf.random.shuffle, np.arange(12.0).reshape(6, 2), seed=3),
    "shuffle strings": lambda: tf.random.shuffle(["a", "b", "c", "d"]) == "a",
    "categorical": twice(tf.random.categorical, LOGITS, 5, seed=3),
    "categorical int32": lambda: tf.random.categorical([[0, -np.inf, np.nan, 0]], 8, tf.int32),
    "stateless categorical": lambda: tf.random.stateless_categorical(LOGITS, 4, SEED),
    "stateless integers": lambda: tf.random.stateless_uniform([5], SEED, -9, 9, tf.int32),
    "stateless philox": lambda: tf.random.stateless_uniform([3], SEED, alg="philox"),
    "stateless shuffle": lambda: tf.random.experimental.stateless_shuffle(np.arange(9), SEED),
    "split": lambda: [tf.random.split(SEED), tf.random.split(np.array(SEED), 3)],
    "fold_in": lambda: [tf.random.fold_in(SEED, 5), tf.random.fold_in(SEED, np.int64(5))],
    "dropout": lambda: [tf.nn.dropout(ones(), rate) for rate in (0.3, 0, tf.constant(0.6))],
    "dropout with a seed": twice(tf.nn.dropout, np.ones(12, np.float16), 0.4, seed=3),
    "dropout of columns": lambda: tf.nn.dropout(ones(), 0.5, [1, None]),
    "stateless dropout": lambda: tf.nn.experimental.stateless_dropout(ones(), 0.5, SEED),
    "general dropout": lambda: tf.nn.experimental.general_dropout(
        ones(), 0.5, tf.random.Generator.from_seed(1).uniform
    ),
    "generator": generator_calls,
    "generator resets": generator_resets,
    "states": lambda: [
        tf.random.create_rng_state(seed, algorithm)
        for seed in (1, -1, 2**64 - 1, [1, 2], [1, 2, 3, 4])
        for algorithm in ("philox", tf.random.Algorithm.THREEFRY)
    ],
    "normal initializer": twice(tf.random_normal_initializer(1.0), [3]),
    "uniform initializer": twice(tf.random_uniform_initializer(), [3]),
    "seeded normal initializer": twice(tf.random_normal_initializer(seed=3), [3]),
    "seeded uniform initializer": twice(tf.random_uniform_initializer(0, 99, 3), [3], tf.int32),
}


def run(name):
    """The dtype, shape and up to 12 evenly spread elements of each result."""
    tf.random.set_seed(7)
    results = CASES[name]()
    summaries = []
    for result in results if isinstance(results, list) else [results]:
        flat = result.numpy().reshape(-1)
        some = flat[np.linspace(0, flat.size - 1, min(flat.size, 12)).astype(int)]
        values = some.astype(float) if result.dtype.is_floating else some
        summaries.append([result.dtype.name, result.shape.as_list(), values.tolist()])
    return summaries


@pytest.mark.parametrize("name", CASES)
def test_equals_the_recorded_values(name):
    recorded = json.loads(RECORDING.read_text())[name]
    for (*kind, values), (*expected_kind, expected) in zip(run(name), recorded, strict=True):
        assert kind == expected_kind
        if kind[0] in FLOATS and ("normal" in name or name == "generator"):
            # The last bit of a logarithm or a sine is up to the C library.
            tolerance = 1e-14 if kind[0] == "float64" else 1e-6
            np.testing.assert_allclose(values, expected, rtol=tolerance, atol=tolerance)
        else:
            assert values == expected


if __name__ == "__main__":
    lines = [f"{json.dumps(name)}: {json.dumps(run(name))}" for name in CASES]
    RECORDING.write_text("{\n" + ",\n".join(lines) + "\n}\n")
