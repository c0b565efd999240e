"""Gradients through calls, branches and loops, against eager runs and finite differences."""

import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.testing.gradient_check import check_gradients

X = np.array([0.3, -0.7, 0.5])
W = np.array([[0.2, -0.4, 0.1], [0.5, 0.3, -0.6], [-0.1, 0.7, 0.4]])


def repeat(turns, step, initial, **options):
    def body(i, value):
        return i + 1, step(i, value)

    return tf.while_loop(lambda i, _: i < turns, body, (0, initial), **options)[1]


@tf.custom_gradient
def cube(x):
    square, only_for_gradient = x * x, 3 * x
    return square * x, lambda dy: dy * only_for_gradient * x


@tf.custom_gradient
def fourth_power(x):
    @tf.custom_gradient
    def slope(_):
        return 4 * x * x * x, lambda ddy: ddy * 12 * x * x

    return x * x * x * x, lambda dy: dy * slope(x)


def call(x, w):
    return tf.function(lambda a: tf.tanh(a * w))(tf.sin(x)), x, x


def branch(x, w):
    return tf.cond(x[0] > 0, lambda: (tf.exp(x) * w, x), lambda: (tf.sin(w) * w, x * x))


def other_branch(x, w):
    return branch(-x, w)


def case(x, w):
    branches = [lambda: x * 2, lambda: tf.sin(x * x) * w[0], lambda: tf.cos(w[1])]
    return [tf.switch_case(tf.cast(x[0] > 0, tf.int32) + k, branches) for k in (0, 7)]


def loop(x, w):
    return [repeat(3, lambda _, v: tf.tanh(tf.linalg.matvec(w, v)) + x, x)]


def no_turns(x, w):
    return [repeat(tf.cast(x[0], tf.int32), lambda _, v: v * w[0], x) * x]


def variables_feed_each_other(x, w):
    zero = tf.zeros_like(x)
    return [repeat(4, lambda _, v: (v[1] * 2, tf.sin(v[2]), x * w[0]), (zero, zero, zero))[0]]


def nested_loops(x, w):
    return [repeat(3, lambda i, v: repeat(i, lambda _, u: tf.sin(u * w[i]), v) * x, x)]


def branch_in_loop(x, w):
    return [repeat(3, lambda i, v: tf.cond(i % 2 == 0, lambda: v * x, lambda: tf.sin(v + w[i])), x)]


def loop_in_branch(x, w):
    return [tf.cond(x[0] > 0, lambda: loop(x, w)[0], lambda: x)]


def growing(x, w):
    def step(i, v):
        return tf.concat([tf.sin(v) + w[0, i], x * tf.reduce_sum(v)], 0)

    return [repeat(2, step, x, shape_invariants=(tf.TensorShape([]), tf.TensorShape([None])))]


def with_strings(x, w):
    return [repeat(2, lambda _, v: (v[0] * w[0] * v[0], v[1] + "a"), (x, tf.constant("")))[0]]


def sequences(x, w):
    return tf.scan(lambda a, row: tf.tanh(a * row), w, x), tf.map_fn(lambda row: row * row * x, w)


def gathered(x, w):
    def step(i, v):
        return v * tf.cond(i > 0, lambda: tf.gather(w, [i, 0])[0], lambda: x) + tf.gather(w, i)

    return [repeat(3, step, x)]


def custom(x, w):
    inner = tf.function(lambda a: cube(a * w[0]))(x)
    looped = repeat(2, lambda _, v: cube(v) + cube(x), x)
    return cube(inner), looped, tf.cond(x[0] > 0, lambda: cube(inner), lambda: x)


def custom_second_order(x, w):
    return fourth_power(x * w[0]), repeat(2, lambda _, v: fourth_power(v + x), x)


PROGRAMS = [
    call,
    branch,
    other_branch,
    case,
    loop,
    no_turns,
    variables_feed_each_other,
    nested_loops,
    branch_in_loop,
    loop_in_branch,
    growing,
    with_strings,
    sequences,
    gathered,
    custom,
    custom_second_order,
]


def _loss(program, x, w):
    return tf.add_n([tf.reduce_sum(tf.sin(y)) for y in program(x, w)])


def _by_tape(loss):
    def gradient_norm(x, w):
        with tf.GradientTape() as tape:
            tape.watch([x, w])
            value = loss(x, w)
        return _mix(tape.gradient(value, [x, w]))

    return gradient_norm


def _without_tape(loss):
    return lambda x, w: _mix(tf.gradients(loss(x, w), [x, w]))


def _mix(gradients):
    dense = [tf.convert_to_tensor(g) for g in gradients if g is not None]
    return tf.add_n([tf.reduce_sum(tf.sin(g + 0.5) - np.sin(0.5)) for g in dense])


@pytest.mark.parametrize("program", PROGRAMS)
def test_finite_differences(program):
    function = tf.function(program, autograph=False)
    check_gradients(lambda *inputs: list(function(*inputs)), [X, W], order=3)


@pytest.mark.parametrize("program", PROGRAMS)
@pytest.mark.parametrize("inner", [_by_tape, _without_tape])
@pytest.mark.parametrize("outer", [_by_tape, _without_tape])
def test_second_order_in_a_graph_with_unknown_sizes(program, inner, outer):
    def loss(x, w):
        return _loss(program, x, w)

    inputs = tf.constant(X), tf.constant(W)
    signature = [tf.TensorSpec([None], tf.float64), tf.TensorSpec([None, None], tf.float64)]
    traced = tf.function(outer(inner(loss)), input_signature=signature, autograph=False)
    np.testing.assert_allclose(traced(*inputs), _by_tape(_by_tape(loss))(*inputs), rtol=1e-9)


@pytest.mark.parametrize("how", ["outside", "inside", "afterwards"])
def test_effects_happen_once_and_old_values_are_used(how):
    weight, count = tf.Variable(2.0), tf.Variable(0)

    def step(_, v):
        count.assign_add(1)
        product = v * weight
        weight.assign_add(1.0)
        return product * tf.random.uniform([], 1.0, 2.0)

    def forward(x):
        return repeat(3, step, x)

    def taped(function, x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = function(x)
        return y, tape.gradient(y, [x, weight])

    def afterwards(x):
        y = forward(x)
        return y, tf.gradients(y, [x, weight])

    run = {
        "outside": lambda x: taped(tf.function(forward), x),
        "inside": tf.function(lambda x: taped(forward, x)),
        "afterwards": tf.function(afterwards),
    }[how]
    y, (dx, dweight) = run(tf.constant(5.0))
    assert count.numpy() == 3
    np.testing.assert_allclose([dx, dweight], [y / 5, y * (1 / 2 + 1 / 3 + 1 / 4)], rtol=1e-5)


@pytest.mark.parametrize(
    "wrap, expected",
    [
        (lambda f: f(), 1),
        (lambda f: tf.cond(tf.random.uniform([]) < 2, f, lambda: 0.0), 1),
        (lambda f: tf.cond(tf.random.uniform([]) > 2, f, lambda: 0.0), 0),
        (lambda f: repeat(3, lambda _, v: v + f(), 0.0), 3),
        (lambda f: repeat(0, lambda _, v: v + f(), 0.0), 0),
    ],
)
def test_sparse_stays_sparse_and_absent_stays_absent(wrap, expected):
    table, unused = tf.Variable(tf.ones([4, 2])), tf.Variable(1.0)

    def lookup():
        return tf.reduce_sum(tf.gather(table, [1, 1, 3])) + tf.stop_gradient(unused)

    with tf.GradientTape() as tape:
        y = tf.function(lambda: wrap(lookup))()
    sparse, absent = tape.gradient(y, [table, unused])
    assert isinstance(sparse, tf.IndexedSlices)
    assert absent is None
    np.testing.assert_array_equal(
        tf.convert_to_tensor(sparse), expected * np.array([[0, 0], [2, 2], [0, 0], [1, 1]])
    )


def test_a_missing_gradient_matters_only_when_asked_for():
    def step(_, v):
        return v[0] * 2, tf.raw_ops.PreventGradient(input=v[0] + v[1], message="refused")

    x = tf.constant(1.0)
    with tf.GradientTape(persistent=True) as tape:
        tape.watch(x)
        fine, refused = tf.function(lambda x: repeat(3, step, (x, x)))(x)
    assert tape.gradient(fine, x).numpy() == 8
    with pytest.raises(LookupError, match="refused"):
        tape.gradient(refused, x)


def test_a_custom_gradient_in_a_loop_is_obeyed():
    @tf.custom_gradient
    def scaled(x):
        factor = x + 1
        return tf.identity(x), lambda dy: dy * factor

    x = tf.constant(2.0)
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = tf.function(lambda x: repeat(2, lambda _, v: scaled(v) * 2, x))(x)
    assert tape.gradient(y, x).numpy() == 3 * 2 * 5 * 2
