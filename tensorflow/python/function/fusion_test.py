"""Fused programs: machine code, row and column reductions, and updates of variables in place."""

import itertools
import re
import subprocess
import sys
import threading

import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.bindings import _core


@pytest.fixture(params=_core.simd_targets())
def target(request):
    _core.force_simd_target(request.param)
    yield
    _core.force_simd_target("")


def normal(*shapes, dtype=tf.float32):
    generator = np.random.default_rng(0)
    return [tf.constant(generator.normal(size=shape), dtype) for shape in shapes]


def steps(function, *arguments):
    """The op of each step, or a fused step's ops in braces."""
    lines = tf.function(function).experimental_get_plan(*arguments).splitlines()[1:-1]
    return [re.search(r"({.*}|\w+)\(", line)[1] for line in lines]


def assert_same(got, want):
    for a, b in zip(tf.nest.flatten(got), tf.nest.flatten(want), strict=True):
        np.testing.assert_array_equal(a.numpy(), b.numpy(), strict=True)


def assert_compiles_to_the_same(function, *arguments):
    assert_same(tf.function(function, autograph=False)(*arguments), function(*arguments))


@pytest.mark.parametrize("shape", [(1, 1, 1), (2, 3, 3), (5, 7, 13), (3, 40, 64), (9, 130, 101)])
def test_every_kind_of_broadcast(target, shape):
    parts = [[n if mask >> i & 1 else 1 for i, n in enumerate(shape)] for mask in range(8)]

    def function(*operands):
        whole = operands[-1]
        mixed = whole
        for operand in operands:
            mixed = tf.where(operand > 0, mixed * operand, tf.tanh(mixed) - operand)
        flat = tf.reshape(mixed, [-1, shape[0]]) + tf.reshape(operands[1], [-1])
        return mixed, flat, [tf.exp(whole) * operand for operand in operands]

    assert_compiles_to_the_same(function, *normal(*parts))


@pytest.mark.parametrize("size", [*range(1, 18), 31, 33, 5003])
def test_bools_integers_powers_and_ops_without_machine_code(target, size):
    def function(x, y, keep, counts, flag):
        mask = (x > y) & ~keep | flag & tf.equal(counts * 3 - 1, 2)
        number = tf.cast(mask, tf.float32) + tf.cast(counts, tf.float32) + tf.sin(x**3) * y**-2
        powers = [tf.abs(number) ** power + 1 for power in (0.5, -0.5, 0, 6, 7, 0.3)]
        whole = tf.where(mask, counts // 2, -counts) + tf.cast(tf.cast(x, tf.bool), tf.int32)
        return mask, tf.add_n(powers), whole, tf.cast(whole, tf.bool)

    x, y = normal([size], [size])
    assert_compiles_to_the_same(function, x, y, x * y > 0, tf.cast(x * 3, tf.int32), y[0] > 0)


def test_many_values_at_once(target):
    def function(*operands):
        values = [tf.sigmoid(a * operands[0]) for a in operands]
        total = tf.add_n(values)
        return [value / total for value in values]

    assert_compiles_to_the_same(function, *normal(*[[1001]] * 70))


def test_a_process_that_may_not_make_code_still_fuses():
    script = """
import ctypes, sys
import numpy as np
import tensorflow as tf
PR_SET_MDWE = 65
if ctypes.CDLL(None).prctl(PR_SET_MDWE, *map(ctypes.c_long, [1, 0, 0, 0])) != 0:
    sys.exit(77)
x = np.arange(100, dtype=np.float32)
function = tf.function(lambda x: x * x + 1)
assert "fused{Mul AddV2}" in function.experimental_get_plan(x)
np.testing.assert_array_equal(function(x), x * x + 1)
"""
    status = subprocess.run([sys.executable, "-c", script], check=False).returncode
    if status == 77:
        pytest.skip("this system cannot forbid executable memory")
    assert status == 0


def normalize(x, scale, shift):
    mean, variance = tf.nn.moments(x, [-1], keepdims=True)
    return (x - mean) * tf.math.rsqrt(variance + 1e-5) * scale + shift


@pytest.mark.parametrize("dtype", [tf.float32, tf.float64])
@pytest.mark.parametrize(
    "shape", [(1, 9), (7, 2), (3, 67, 37), (300, 768), (131, 4096), (2, 4097), (17, 9001)]
)
def test_rows_and_columns_with_their_gradients(target, shape, dtype):
    def function(*arguments):
        with tf.GradientTape() as tape:
            tape.watch(arguments)
            x = tf.nn.bias_add(tf.nn.softmax(normalize(*arguments)), arguments[2])
            x -= tf.reduce_max(x * 2, -1)[..., tf.newaxis]
            result = tf.nn.log_softmax(x) * tf.reduce_mean(tf.abs(x), range(len(shape) - 1))
        return result, tape.gradient(result, arguments)

    assert_compiles_to_the_same(function, *normal(shape, shape[-1:], shape[-1:], dtype=dtype))


def test_normalization_and_softmax_are_one_step():
    def function(x, scale, shift):
        total = tf.reshape(tf.reduce_sum(x, -1), [4, 50, 1])
        return tf.nn.softmax(normalize(x / total, scale, shift))

    assert len(steps(function, *normal([4, 50, 32], [32], [32]))) == 1


def test_a_column_sum_joins_what_it_sums():
    def function(x):
        return tf.reduce_sum(x * x, 0) + 1

    assert steps(function, *normal([200, 16])) == ["{Mul Sum}", "{AddV2}"]


@pytest.mark.parametrize("dtype", [tf.float32, tf.float64])
@pytest.mark.parametrize("shape", [(8, 8, 8), (4, 12, 36), (20, 28, 132)])
@pytest.mark.parametrize("axis", [0, 1, 2])
def test_slices_and_concatenations(target, axis, shape, dtype):
    size = shape[axis] // 4

    def function(x, bias):
        x = x * 2
        before = (slice(None),) * axis
        after = (..., slice(-size - 1, -1), *(slice(None),) * (2 - axis))
        sizes = [size if i == axis else -1 for i in range(3)]
        parts = [
            *tf.split(x, 4, axis),
            tf.split(x, [1, size, -1], axis - 3)[1],
            tf.slice(x, [2 * (i == axis) for i in range(3)], sizes),
            x[after],
            x[(*before, slice(size))],
            x[(*before, slice(-1000, size))],
            x[(*before, slice(-size, 1000))],
            x[(*before, slice(0, None, 4))],
            x[(*before, slice(size, 0, -1))],
        ]
        made = [tf.tanh(a) * b + bias[: a.shape[-1]] for a, b in itertools.pairwise(parts)]
        joined = tf.concat([made[0], parts[0], tf.nn.softmax(made[1]), made[0]], axis)
        return joined, joined - x, tf.concat(made[2:], 2 - axis), tf.concat(made, axis) > 0, made[3]

    assert_compiles_to_the_same(function, *normal(shape, shape[-1:], dtype=dtype))


@pytest.mark.skipif("AVX2" not in _core.simd_targets(), reason="it takes machine code")
def test_gates_are_split_and_joined_in_place():
    def function(x):
        a, b = tf.split(x, 2, -1)
        return tf.concat([tf.sigmoid(a) * b, tf.tanh(x[:, :16])], -1)

    assert steps(function, *normal([5, 32])) == ["{Sigmoid Mul Tanh ConcatV2}"]


def adam(gradient, weight, mean, square):
    mean.assign(0.9 * mean + 0.1 * gradient)
    square.assign_add((tf.square(gradient) - square) * 0.01)
    weight.assign_sub(0.1 * mean / (tf.sqrt(square) + 1e-7))


def variables(count, shape, dtype=tf.float32):
    return [tf.Variable(tf.abs(value)) for value in normal(*[shape] * count, dtype=dtype)]


def test_an_update_is_one_pass_that_allocates_nothing():
    state, [gradient] = variables(3, [300, 300]), normal([300, 300])
    plan = steps(lambda: adam(gradient, *state))
    assert plan[:-1] == ["ReadVariableOp"] * 2 and plan[-1].count("Assign") == 3
    step = tf.function(lambda: adam(gradient, *state))
    step()
    tf.config.experimental.reset_memory_stats("CPU:0")
    step()
    memory = tf.config.experimental.get_memory_info("CPU:0")
    assert memory["peak"] == memory["current"]


@pytest.mark.parametrize("seed", range(80))
def test_random_reads_and_writes_keep_their_order(seed):
    generator = np.random.default_rng(seed)
    shape = [[], [5], [3, 11], [130, 70]][seed % 4]
    dtype = [tf.float32, tf.float32, tf.float64, tf.float16, tf.int32][seed % 5]
    choices = generator.integers(0, 1 << 30, (generator.integers(3, 40), 3))
    actions = [
        lambda variable, a, b: variable.value(),
        lambda variable, a, b: variable.value(),
        lambda variable, a, b: tf.minimum(tf.abs(a - b), 3),
        lambda variable, a, b: a * 2 - variable,
        lambda variable, a, b: tf.reshape(tf.reshape(variable, [-1]) + 1, shape),
        lambda variable, a, b: a + tf.reduce_max(b, -1 if shape else None, keepdims=True),
        lambda variable, a, b: tf.reverse(a, [0] if shape else []),
        lambda variable, a, b: variable.assign(a),
        lambda variable, a, b: variable.assign_add(b - a),
        lambda variable, a, b: variable.assign_sub(a),
    ]

    def program(x, *state):
        values = [x]
        for kind, first, second in choices:
            a, b = values[-1 - first % min(3, len(values))], values[second % len(values)]
            made = actions[kind % len(actions)](state[first % len(state)], a, b)
            values.append(tf.identity(made))
        return [values[pick % len(values)] for pick in choices[:2, 2]]

    def run(function):
        state, seen = variables(3, shape, dtype), []
        # The same variable may be passed twice, and a value that was read may still be held.
        for arguments in (state, state, [state[0], state[1], state[0]], state):
            seen += [state[1].value(), function(*normal(shape, dtype=dtype), *arguments)]
        return seen, state

    assert_same(run(tf.function(program, autograph=False)), run(program))


def test_one_variable_given_for_two():
    [x], scale = normal([64, 64]), tf.Variable(2 * tf.eye(64))

    def function(*state):
        adam(x @ scale, *state)

    state, want = variables(2, [64, 64]), variables(2, [64, 64])
    step = tf.function(function).get_concrete_function(*variables(3, [64, 64]))
    step(state[0], state[1], state[1])
    function(want[0], want[1], want[1])
    assert_same(state, want)


def test_a_write_comes_before_a_later_error_and_not_after_an_earlier():
    count = tf.Variable([1, 1])

    @tf.function
    def function(x):
        count.assign(count + 1)
        count.assign_add(count // x)

    with pytest.raises(tf.errors.InvalidArgumentError, match="FloorDiv"):
        function(tf.constant([1, 0]))
    assert count.numpy().tolist() == [2, 2]


def test_an_error_stops_later_writes_that_do_not_depend_on_it():
    size = 200_000
    totals, calls = tf.Variable(tf.zeros(size, tf.int32)), tf.Variable(0)

    @tf.function
    def function(x, divisors):
        quotients = x // divisors
        totals.assign_add(x * 2)
        calls.assign_add(1)
        return quotients + totals

    x = tf.ones(size, tf.int32)
    with pytest.raises(tf.errors.InvalidArgumentError, match="FloorDiv"):
        function(x, tf.range(size - 1, -1, -1))
    assert not totals.numpy().any()
    assert calls.numpy() == 0
    np.testing.assert_array_equal(function(x, x), np.full(size, 3))


def test_threads_lose_no_addition():
    a, b = tf.Variable(tf.zeros(100)), tf.Variable(tf.zeros(100))

    @tf.function
    def add(first, second, x):
        twice = x * 2
        first.assign_add(twice)
        second.assign_add(twice)

    def work(*order):
        for _ in range(500):
            add(*order, tf.ones(100))

    threads = [threading.Thread(target=work, args=order) for order in [(a, b), (b, a)] * 2]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert set(a.numpy()) == set(b.numpy()) == {4000}


def test_reads_of_a_scalar_merge_until_it_may_have_been_written():
    rate, weights = tf.Variable(0.5), variables(3, [4])

    def function(other):
        for weight in weights:
            weight.assign_sub(weight * tf.sin(rate))
        before = rate.value()
        other.assign(2.0)
        return before, rate.value()

    assert "".join(steps(function, tf.Variable(0.0))).count("Sin") == 1
    assert [value.numpy() for value in tf.function(function)(rate)] == [0.5, 2]
