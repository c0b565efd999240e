"""Loops that the compiler runs as scans, against the same Python loops run eagerly."""

import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.bindings import _core


def variable(random, dtype, *shape):
    return tf.Variable(random.normal(size=shape) / np.sqrt(shape[0]), dtype=dtype)


def pick(random, choices):
    return choices[random.integers(len(choices))]


def step_reader(random, steps):
    """Returns a function from a [batch, time, features] tensor to a function of the time."""

    def listed(x):
        return tf.TensorArray(x.dtype, steps).unstack(tf.transpose(x, [1, 0, 2])).read

    def transposed(x):
        rows = tf.transpose(x, [1, 0, 2])
        return lambda t: rows[t]

    return pick(
        random,
        [
            listed,
            transposed,
            lambda x: lambda t: x[:, t],
            lambda x: lambda t: x[:, steps - 1 - t, :],
            lambda x: lambda t: x[:, t // 2],
            lambda x: lambda t: tf.gather(x, t, axis=1),
            lambda x: lambda t: tf.tanh(x[:, t]) * 0.5,
            lambda x: lambda t: tf.squeeze(x[:, t : t + 1], 1),
        ],
    )


def random_recurrence(seed):
    """Returns a function that gives a random recurrent model's outputs and gradients, and x."""
    random = np.random.default_rng(seed)
    dtype = pick(random, [tf.float32, tf.float64])
    batch, steps = pick(random, [1, 3, 9, 33, 48]), pick(random, [1, 2, 7])
    features, units = pick(random, [1, 5, 33]), pick(random, [3, 33, 48])
    kernel, bias = variable(random, dtype, features + units, 4 * units), variable(random, dtype, 1)
    biases = variable(random, dtype, 4 * units)
    read_steps = step_reader(random, steps)
    project = pick(
        random,
        [
            lambda x, h: tf.concat([x, h], 1) @ kernel + biases,
            lambda x, h: tf.nn.bias_add(x @ kernel[:features], biases) + h @ kernel[features:],
            lambda x, h: tf.matmul(tf.concat([h, x], -1), tf.transpose(kernel), transpose_b=True),
        ],
    )
    cut = pick(
        random,
        [
            lambda z: tf.split(z, 4, axis=1),
            lambda z: [z[:, k * units : (k + 1) * units] for k in range(4)],
            lambda z: tf.unstack(tf.reshape(z, [-1, 4, units]), num=4, axis=1),
            lambda z: [tf.slice(z, [0, k * units], [-1, units]) for k in (0, 1, 1, 3)],
        ],
    )
    # The last three mix the examples.
    adjust = pick(
        random,
        [
            lambda h, t: h,
            lambda h, t: h + bias * tf.cast(t, dtype),
            lambda h, t: h - tf.reduce_mean(h, 1, keepdims=True),
            lambda h, t: tf.where(tf.range(batch)[:, None] > t, h, -h),
            lambda h, t: tf.nn.softmax(h),
            lambda h, t: tf.cond(t % 2 == 0, lambda: h, lambda: tf.sin(h)),
            lambda h, t: h - tf.reduce_mean(h, 0),
            lambda h, t: h[::-1],
            lambda h, t: h * h[-1:],
        ],
    )
    slot = pick(random, [lambda t: t, lambda t: steps - 1 - t, lambda t: 0])
    wants_inputs, is_gated = random.integers(2, size=2)

    def run(x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            read = read_steps(x)

            def turn(t, h, c, penalty, outputs):
                i, f, g, o = cut(project(read(t), h))
                if is_gated:
                    c = tf.sigmoid(f) * c + tf.sigmoid(i) * tf.tanh(g)
                    h = tf.sigmoid(o) * tf.tanh(c)
                else:
                    h, c = tf.sigmoid(i) * c + tf.tanh(g + o * f), h
                h = adjust(h, t)
                return t + 1, h, c, penalty + tf.reduce_sum(h * h), outputs.write(slot(t), h)

            zeros = tf.zeros([tf.shape(x)[0], units], dtype)
            outputs = tf.TensorArray(dtype, steps, element_shape=[None, units])
            _, h, c, penalty, outputs = tf.while_loop(
                lambda t, *_: t < steps,
                turn,
                (tf.constant(0), zeros, zeros + 0.5, tf.zeros([], dtype), outputs),
                (
                    tf.TensorShape([]),
                    *[tf.TensorShape([None, units])] * 2,
                    tf.TensorShape([]),
                    None,
                ),
            )
            stacked = outputs.stack()
            loss = tf.reduce_sum(tf.sin(stacked)) + tf.reduce_sum(h * c) + 0.1 * penalty
        sources = [kernel, bias, biases] + [x] * wants_inputs
        gradients = tape.gradient(loss, sources, unconnected_gradients="zero")
        return [loss, stacked, h, *map(tf.convert_to_tensor, gradients)]

    return run, tf.constant(random.normal(size=(batch, steps, features)), dtype)


def assert_close(got, want):
    for ours, theirs in zip(got, want, strict=True):
        tolerance = 2e-5 if ours.dtype == tf.float32 else 1e-12
        scale = max(1.0, np.abs(theirs).max(initial=0))
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=tolerance * scale, strict=True)


@pytest.mark.parametrize("seed", range(60))
def test_random_recurrences_and_their_gradients(seed):
    run, x = random_recurrence(seed)
    spec = tf.TensorSpec([None, *x.shape[1:]] if seed % 2 else x.shape, x.dtype)
    compiled = tf.function(run, input_signature=[spec], autograph=False)
    got = compiled(x)
    assert_close(got, run(x))
    try:
        for threads in (1, 3):
            _core.set_num_threads(threads)
            for ours, first in zip(compiled(x), got, strict=True):
                np.testing.assert_array_equal(ours, first)
    finally:
        _core.set_num_threads(0)


def body_steps(function, *arguments):
    """The lines of the plan that run on each turn of a loop."""
    lines = function.experimental_get_plan(*arguments).splitlines()
    return "\n".join(line for line in lines if line.startswith("    "))


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize(("rows", "depth", "columns"), [(1, 1, 99), (37, 1, 99), (37, 9, 1)])
def test_a_turn_multiplies_by_one_row_or_column(rows, depth, columns, transposed):
    random = np.random.default_rng(0)
    shape = (columns, depth) if transposed else (depth, columns)
    weights, bias = variable(random, tf.float32, *shape), variable(random, tf.float32, columns)

    steps = tf.linspace(0.0, 1.0, 40)

    def recur(h):
        for t in tf.range(40):
            x = tf.tile(h[:, :1] * steps[t], [1, depth])
            h = tf.tanh(tf.matmul(x, weights, transpose_b=transposed) + h * 0.5 + bias) * 0.5
        return [h]

    h = tf.constant(random.normal(size=(rows, columns)), tf.float32)
    assert_close(tf.function(recur)(h), recur(h))


def test_a_turn_of_a_recurrence_keeps_one_product_and_a_part_of_the_batch():
    random = np.random.default_rng(0)
    kernel = variable(random, tf.float32, 20 + 64, 64)

    def gradients(x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            h = tf.zeros([32, 64])
            for t in tf.range(12):
                h = tf.tanh(tf.concat([x[:, t], h], 1) @ kernel)
        return tape.gradient(h, [kernel, x])

    x = tf.constant(random.normal(size=(32, 12, 20)), tf.float32)
    compiled = tf.function(gradients)
    assert_close(compiled(x), gradients(x))
    turns = body_steps(compiled, x)
    assert turns.count("_Product") == 2
    assert "float32[16,64]" in turns
    for absent in ("MatMul", "TensorList", "StridedSlice", "ReadVariableOp", "float32[32,"):
        assert absent not in turns
    kernel.assign(kernel * 0.5)
    assert_close(compiled(x), gradients(x))


@pytest.mark.parametrize("layer", ["LSTM", "GRU", "SimpleRNN"])
def test_keras_layers_with_a_mask_and_any_batch_size(layer):
    keras = tf.keras
    keras.utils.set_random_seed(0)
    recurrent = getattr(keras.layers, layer)
    model = keras.Sequential(
        [
            keras.Input([5], dtype="int32"),
            keras.layers.Embedding(9, 6, mask_zero=True),
            recurrent(40, return_sequences=True, go_backwards=True),
            recurrent(7),
        ]
    )

    def gradients(tokens):
        with tf.GradientTape() as tape:
            loss = tf.reduce_sum(model(tokens) ** 2)
        found = tape.gradient(loss, model.trainable_variables)
        return [loss, *map(tf.convert_to_tensor, found)]

    tokens = tf.constant(np.random.default_rng(0).integers(9, size=(35, 5)), tf.int32)
    compiled = tf.function(gradients, input_signature=[tf.TensorSpec([None, 5], tf.int32)])
    assert_close(compiled(tokens), gradients(tokens))
    plan = _core.describe_plan(compiled.get_concrete_function()._function, [[35, 5]])
    assert plan.count("_Scan") == 4
    assert "While(" not in plan


def overlapping_windows(x, w):
    h = tf.zeros([2, 3])
    for t in tf.range(4):
        h = tf.tanh(h + x[t : t + 2] @ w)
    return h


def embedding_in_the_loop(x, w):
    h = x[:2]
    for t in tf.range(3):
        h = tf.tanh(h @ w + tf.gather(x, tf.constant([[0, 4], [4, 4], [2, 1]])[t]))
    return h


def reads_its_own_writes(x, w):
    items = tf.TensorArray(x.dtype, 5, clear_after_read=False).write(0, x[:1])
    for t in tf.range(1, 5):
        items = items.write(t, tf.sin(items.read(t - 1) @ w))
    return items.stack()


def reads_twice_and_skips_writes(x, w):
    rows = tf.TensorArray(x.dtype, 5, clear_after_read=False).unstack(x[:, None])
    items = tf.TensorArray(x.dtype, 6, element_shape=[1, 3])
    for t in tf.range(0, 4, 2):
        items = items.write(t + 1, rows.read(t) @ w * rows.read(t + 1) * rows.read(2))
    return items.stack()


def grows_a_list(x, w):
    items = tf.TensorArray(x.dtype, 0, dynamic_size=True, clear_after_read=False).write(0, x[0])
    for row in x:
        items = items.write(items.size(), row * w[0])
    return items.write(1, items.read(3) * 2).stack()


def nested(x, w):
    for _ in tf.range(2):
        for _ in tf.range(3):
            x = tf.sin(x @ w)
    return x


def stops_on_data(x, w):
    for _ in tf.range(9):
        x = x @ w + 1
        if tf.reduce_sum(x) > 15:
            break
    return x


def makes_no_turn(x, w):
    for t in tf.range(0):
        x += x[t + 7] * w[0]
    return x * w[1]


def maps_and_scans(x, w):
    return tf.scan(lambda a, b: tf.sin(a) * b, tf.map_fn(lambda r: r * w[0], x), reverse=True)


@pytest.mark.parametrize(
    "model",
    [
        overlapping_windows,
        embedding_in_the_loop,
        reads_its_own_writes,
        reads_twice_and_skips_writes,
        grows_a_list,
        nested,
        stops_on_data,
        makes_no_turn,
        maps_and_scans,
    ],
)
def test_first_and_second_gradients(model):
    random = np.random.default_rng(1)
    x, w = (tf.constant(random.normal(size=size), tf.float32) for size in [(5, 3), (3, 3)])

    def gradients(function, x, w):
        with tf.GradientTape() as outer:
            outer.watch([x, w])
            with tf.GradientTape() as inner:
                inner.watch([x, w])
                y = function(x, w)
                loss = tf.reduce_sum(tf.sin(y))
            first = [tf.convert_to_tensor(each) for each in inner.gradient(loss, [x, w])]
            size = tf.reduce_sum(first[0] ** 2) + tf.reduce_sum(first[1] ** 2)
        return [y, *first, *map(tf.convert_to_tensor, outer.gradient(size, [x, w]))]

    want = gradients(model, x, w)
    assert_close(tf.function(gradients)(model, x, w), want)
    assert_close(gradients(tf.function(model), x, w), want)


def test_an_index_out_of_range_fails_after_the_earlier_turns():
    count = tf.Variable(0)

    @tf.function
    def total(x, counts):
        y = tf.zeros([3])
        for t in tf.range(6):
            y += x[t]
            if counts:
                count.assign_add(1)
        return y

    for counts in (False, True):
        with pytest.raises(tf.errors.InvalidArgumentError, match="slice index 4"):
            total(tf.ones([4, 3]), counts)
    assert count.numpy() == 4


def test_a_variable_that_the_loop_writes_is_read_on_each_turn():
    w = tf.Variable(np.eye(20, dtype=np.float32))

    @tf.function
    def run(x):
        for _ in tf.range(3):
            x = x @ w
            w.assign(w * 2)
        return x

    np.testing.assert_array_equal(run(tf.ones([20, 20])), np.full((20, 20), 1 * 2 * 4))


def test_each_turn_draws_new_random_numbers():
    @tf.function
    def draw():
        return tf.map_fn(lambda row: row + tf.random.uniform([300]), tf.zeros([4, 300]))

    assert "_Scan" in draw.experimental_get_plan()
    assert len(np.unique(draw(), axis=0)) == 4


def test_a_nan_stays_in_its_example():
    w = tf.constant(np.random.default_rng(0).normal(size=(64, 64)), tf.float32)

    @tf.function
    def run(x):
        h = tf.zeros([33, 64])
        for t in tf.range(5):
            h = tf.tanh(x[:, t] @ w + h @ w)
        return h

    x = np.ones((33, 5, 64), np.float32)
    x[17, 2, 3] = np.nan
    np.testing.assert_array_equal(np.isnan(run(x)).any(axis=1), np.arange(33) == 17)
