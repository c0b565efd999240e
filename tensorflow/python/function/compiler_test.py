"""Compiled functions must give the bits that eager mode gives."""

import functools

import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.bindings import _core

UNARY = [
    tf.tanh,
    tf.sigmoid,
    tf.negative,
    tf.abs,
    tf.sin,
    tf.identity,
    tf.stop_gradient,
    tf.transpose,
    lambda x: tf.nn.leaky_relu(x, 0.1),
    lambda x: (1 - x) + 1e-3,
    lambda x: x * x,
    lambda x: x[..., ::-1] if x.ndim else x,
    lambda x: x[:1] if x.ndim else x,
    lambda x: tf.reshape(tf.reshape(x, [-1]) * 2, tf.shape(x)),
    lambda x: tf.reduce_mean(x, -1, keepdims=True) if x.ndim else x,
    lambda x: tf.reduce_sum(x, []),
    lambda x: tf.nn.softmax(x) if x.ndim else x,
    lambda x: tf.nn.log_softmax(x) if x.ndim else x,
    lambda x: x - tf.reduce_max(x, -1)[..., tf.newaxis] if x.ndim else x,
    lambda x: tf.reduce_mean(x * x, 0) if x.ndim else x,
    lambda x: tf.split(tf.concat([x * 2, -x], -1), 2, -1)[1] if x.ndim else x,
    lambda x: tf.nn.gelu(x) ** 2,
    lambda x: tf.cast(tf.cast(x, tf.float64) / 3, x.dtype),
    lambda x: tf.cast(tf.cast(x, tf.float16), x.dtype),
    lambda x: tf.cast(x > 0, x.dtype) * x,
    lambda x: tf.where(x > 100, tf.constant(np.nan, x.dtype), x),
    lambda x: tf.fill(tf.shape(x), tf.reduce_max(x)) - x,
    lambda x: tf.function(lambda y: y * 0.5)(x),
]
BINARY = [
    tf.add,
    tf.subtract,
    tf.multiply,
    tf.maximum,
    lambda x, y: x / (1 + y * y),
    lambda x, y: tf.where(x < y, x, y),
    lambda x, y: tf.add_n([x + y, y + x, x * y]),
    lambda x, y: tf.broadcast_to(x, tf.shape(x + y)) * y,
    lambda x, y: tf.matmul(x + y, x + y, transpose_b=True) / 8 if x.ndim == y.ndim == 2 else x,
]


def flow_operations(state):
    """Returns branches, loops, and reads and writes of `state`, each around another operation."""

    def like(x, value):
        return tf.zeros_like(x) + tf.reduce_mean(value) + tf.sin(x)

    def branch(inner, x, y):
        test = tf.reduce_max(x) > tf.reduce_max(y)
        return tf.cond(test, lambda: like(x, inner(x, y)), lambda: x * tf.reduce_mean(y))

    def decided_branch(inner, x, y):
        return tf.cond(tf.size(x) > 8, lambda: x, lambda: like(x, inner(x, y)))

    def switch(inner, x, y):
        index = tf.reduce_sum(tf.cast(y > 0, tf.int32)) % 3
        return tf.switch_case(index, [lambda: -x, lambda: like(x, inner(x, y)), lambda: x * state])

    def loop(inner, x, y):
        count = tf.reduce_sum(tf.cast(x > 0, tf.int32)) % 4
        shapes = [tf.TensorShape([]), *[tf.TensorShape([None] * x.ndim)] * 2]

        def body(i, a, b):
            return i + 1, b, like(a, inner(a, y)) * 0.5

        return tf.while_loop(lambda i, a, b: i < count, body, (0, x, -x), shapes)[1]

    def collect(inner, x, y):
        return tf.scan(lambda a, b: like(b, inner(a, y)), tf.stack([x, -x, x * x]))[-1]

    def write(inner, x, y):
        before = state.value()
        state.assign(tf.tanh(tf.reduce_mean(inner(x, y))))
        return x * before + state

    return [branch, decided_branch, switch, loop, collect, write]


def random_program(seed, has_flow):
    """Returns a function, which gives some of its values and their gradients, and its inputs."""
    generator = np.random.default_rng(seed)
    size = int(generator.choice([1, 3, 8, 37, 37 if has_flow else 150]))
    dtype = [tf.float32, tf.float32, tf.float64, tf.float16, tf.bfloat16][seed % 5]
    shapes = [
        (size, size),
        (size, size),
        (size,),
        (size, 1),
        (),
        (size, 1, size)[: 3 if size < 40 else 1],
    ]
    inputs = [tf.constant(generator.uniform(-1, 1, shape), dtype) for shape in shapes]
    state = tf.Variable(0.5, dtype=dtype)
    flow = flow_operations(state)

    def operation(depth):
        kind, pick = generator.integers(0, 1 << 30, 2)
        if has_flow and depth < 2 and kind % 3 == 0:
            return functools.partial(flow[pick % len(flow)], operation(depth + 1))
        return (
            (lambda x, y: UNARY[pick % len(UNARY)](x)) if kind % 2 else BINARY[pick % len(BINARY)]
        )

    count = generator.integers(5, 15 if has_flow else 40)
    choices = [(operation(0), *generator.integers(0, 1 << 30, 2)) for _ in range(count)]
    picks = generator.integers(0, 1 << 30, 3)

    def program(*arguments):
        state.assign(0.5)
        values = list(arguments)
        with tf.GradientTape() as tape:
            tape.watch(arguments)
            for apply, first, second in choices:
                values.append(apply(values[-1 - first % 4], values[second % len(values)]))
            results = [values[-1], state.value()] + [values[pick % len(values)] for pick in picks]
        return results, tape.gradient(results, [*arguments, state], unconnected_gradients="zero")

    specs = [
        tf.TensorSpec([None if generator.random() < 0.5 else n for n in shape], dtype)
        for shape in shapes
    ]
    return program, inputs, specs if seed % 2 else None


def assert_same(got, want):
    for a, b in zip(tf.nest.flatten(got), tf.nest.flatten(want), strict=True):
        assert (a.dtype, a.shape) == (b.dtype, b.shape)
        np.testing.assert_array_equal(tf.cast(a, tf.float64), tf.cast(b, tf.float64))


@pytest.mark.parametrize("has_flow", [False, True])
@pytest.mark.parametrize("seed", range(100))
def test_random_graphs_and_their_gradients(seed, has_flow):
    program, inputs, signature = random_program(seed, has_flow)
    function = tf.function(program, signature, autograph=False)
    first = function(*inputs)
    others = [-x for x in inputs]
    second = function(*others)
    tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": True})
    try:
        assert_same(first, function(*inputs))
        assert_same(second, function(*others))
    finally:
        tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": False})
    # A nested call sums its own gradients first, which may round otherwise than eager mode does.
    eager = program(*inputs)
    assert_same(first[0], eager[0])
    tolerance = {tf.float64: 1e-9, tf.float32: 1e-4}.get(inputs[0].dtype, 0.1)
    for got, want in zip(first[1], eager[1], strict=True):
        got, want = tf.cast(got, tf.float64).numpy(), tf.cast(want, tf.float64).numpy()
        scale = np.abs(want[np.isfinite(want)]).max(initial=1)
        np.testing.assert_allclose(got, want, rtol=tolerance, atol=tolerance * scale)


def steps(function, *arguments):
    return tf.function(function).experimental_get_plan(*arguments).splitlines()[1:-1]


def test_a_chain_is_one_step_after_inlining_folding_and_merging():
    inner = tf.function(lambda x: tf.tanh(x))

    def chain(x):
        tf.exp(x)
        scale = tf.cast(tf.shape(x)[0], tf.float32) * 2
        return inner(x * scale) + inner(x * scale)

    assert steps(chain, tf.ones([3, 500])) == [
        "  %2: float32[3,500] = fused{Mul Tanh AddV2}(%0, 6)"
    ]


def test_the_arena_is_reused():
    def deep(x):
        for _ in range(20):
            x = tf.nn.relu(x @ x)
        return x

    header = tf.function(deep).experimental_get_plan(tf.ones([16, 16])).splitlines()[0]
    assert header.endswith("arena of 2048 bytes")


def test_what_outlives_a_call_is_not_overwritten_by_the_next():
    kept = tf.Variable(tf.zeros([2, 4]))

    @tf.function
    def function(x):
        kept.assign(tf.reshape(x + 1, [2, 4]))
        return (x * 2)[:2], tf.reshape(x * 3, [2, 4])

    first = [*function(tf.ones(8)), kept.value()]
    function(tf.zeros(8))
    assert [set(x.numpy().ravel()) for x in first] == [{2}, {3}, {2}]


def test_errors_come_in_program_order_and_name_the_fused_op():
    ran = tf.Variable(False)

    @tf.function(input_signature=[tf.TensorSpec([None], tf.int32)])
    def function(x):
        ran.assign(True)
        return tf.reshape(1 // (x + 1), [2])

    with pytest.raises(tf.errors.InvalidArgumentError, match="Reshape"):
        function([1, 2, 3])
    assert ran
    with pytest.raises(tf.errors.InvalidArgumentError, match="FloorDiv"):
        function([0, -1])
    assert function([0, 1]).numpy().tolist() == [1, 0]


def test_shapes_that_depend_on_data():
    function = tf.function(lambda x: tf.boolean_mask(x * 2, x > 0) + 1)
    assert function(tf.constant([1, -1, 2])).numpy().tolist() == [3, 5]
    assert function(tf.constant([-1, -1, 4])).numpy().tolist() == [9]


@pytest.mark.parametrize("target", _core.simd_targets())
@pytest.mark.parametrize("size", [1, 7, 111, 1000, 70_001])
def test_long_runs_of_basic_arithmetic_round_as_numpy_does(target, size):
    def arithmetic(x, y):
        shared = 3 - (0.9 * x + y * 0.1) / (x * 7) - 0.2 * y
        return (y / (2 / ((shared - x) * 1.5 + y) - 4) * x + shared - 0.3) / y, shared

    x, y = np.random.default_rng(size).uniform(1, 2, (2, size)).astype(np.float32)
    _core.force_simd_target(target)
    try:
        results = tf.function(arithmetic)(x, y)
    finally:
        _core.force_simd_target("")
    np.testing.assert_array_equal(results, arithmetic(x, y))


def test_the_only_compiler_ir_is_the_plan():
    class Model:
        @tf.function(jit_compile=True)
        def square(self, x):
            return tf.matmul(x, x)

    model, x = Model(), tf.ones([2, 2])
    describe = model.square.experimental_get_compiler_ir(x)
    assert "MatMul" in describe(stage="plan")
    with pytest.raises(NotImplementedError, match="experimental_get_plan"):
        describe(stage="hlo")
    with pytest.raises(ValueError, match="jit_compile"):
        tf.function(tf.abs).experimental_get_compiler_ir(x)
