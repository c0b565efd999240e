import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.testing.op_table import floats, ints
from tensorflow.python.testing.tracing import trace


def _eager(function, *tensors):
    return function(*tensors)


def _traced(function, *tensors):
    return tf.function(function)(*tensors)


def _traced_for_any_batch(function, *tensors):
    specs = [tf.TensorSpec([None, *x.shape[1:]], x.dtype) for x in tensors]
    return tf.function(function, input_signature=specs)(*tensors)


every_way = pytest.mark.parametrize("run", [_eager, _traced, _traced_for_any_batch])


def _ops(function, batch):
    traced = trace(lambda x: [tf.vectorized_map(function, x)], [tf.constant(batch)], "shape")
    return traced.function.op_names


def _close(got, want):
    np.testing.assert_allclose(got, want, rtol=1e-4, atol=1e-5)


@every_way
def test_structures_and_single_rows(run):
    x, y = floats(4, 3), floats(1, 3)

    def mapped(x, y):
        fn = lambda e: {"sum": e["x"] + e["y"][0], "rest": (7.0, None)}
        return tf.vectorized_map(fn, {"x": x, "y": [y]})

    result = run(mapped, tf.constant(x), tf.constant(y))
    _close(result["sum"], x + y)
    assert result["rest"][0].numpy().tolist() == [7.0] * 4
    assert result["rest"][1] is None


@every_way
@pytest.mark.parametrize("rows", [0, 1, 3])
def test_an_op_without_a_rule_loops(run, rows):
    x = np.array([[5, 5, 2], [1, 2, 3], [4, 0, 4]], np.int32)[:rows]
    mapped = lambda x: tf.vectorized_map(lambda e: tf.unique(e).idx, x, warn=False)
    want = np.array([[0, 0, 1], [0, 1, 2], [0, 1, 0]])[:rows]
    np.testing.assert_array_equal(run(mapped, tf.constant(x)), want, strict=False)


def test_looping_warns_or_is_refused(caplog):
    x = ints(2, 3)
    tf.vectorized_map(lambda e: tf.unique(e).idx, x, warn=False)
    assert not caplog.text
    tf.vectorized_map(lambda e: tf.unique(e).idx, x)
    assert "Unique" in caplog.text
    with pytest.raises(ValueError, match="no batching rule for Unique"):
        tf.vectorized_map(lambda e: tf.unique(e).idx, x, fallback_to_while_loop=False)


def test_bad_elements():
    with pytest.raises(ValueError, match="first axis"):
        tf.vectorized_map(tf.square, tf.constant(1.0))
    with pytest.raises(tf.errors.InvalidArgumentError, match="equal or 1"):
        tf.vectorized_map(lambda e: e[0] + e[1], (floats(2), floats(3)))


def test_an_index_cannot_reach_another_example():
    ids = np.array([[0, 2], [1, -1]], np.int32)
    with pytest.raises(tf.errors.InvalidArgumentError):
        tf.vectorized_map(lambda i: tf.math.unsorted_segment_sum([1.0, 2.0], i, 2), ids)
    with pytest.raises(tf.errors.InvalidArgumentError):
        tf.vectorized_map(lambda e: tf.gather(*e), (floats(2, 2), ids))


def test_a_network_and_its_input_gradient_need_no_loop():
    filters, weights = floats(3, 3, 2, 4), floats(16, 5)

    @tf.function
    def network(image):
        hidden = tf.nn.bias_add(tf.nn.conv2d(image[None], filters, 1, "SAME"), tf.ones(4))
        hidden = tf.nn.max_pool2d(tf.nn.relu(hidden), 2, 2, "VALID")
        logits = tf.reshape(hidden, [1, -1]) @ weights / 20
        return tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits([1], logits))

    def saliency(image):
        with tf.GradientTape() as tape:
            tape.watch(image)
            loss = network(image)
        return tape.gradient(loss, image)

    images = floats(3, 4, 4, 2)
    assert not [op for op in _ops(saliency, images) if "While" in op or "Call" in op]
    _close(tf.vectorized_map(saliency, images), [saliency(tf.constant(x)) for x in images])


@every_way
def test_gradients_per_example(run):
    w, table = tf.Variable(floats(3, 2)), tf.Variable(floats(5, 2))
    x, ids = floats(4, 1, 3), ints(4, low=0, high=5)

    def gradients(example):
        with tf.GradientTape() as tape:
            loss = tf.reduce_sum((example[0] @ w) * tf.gather(table, example[1]))
        return tape.gradient(loss, [w, table])

    got = run(lambda *xs: tf.vectorized_map(gradients, xs), tf.constant(x), tf.constant(ids))
    _close(got[0], np.einsum("bi,bj->bij", x[:, 0], table.numpy()[ids]))
    _close(got[1], np.eye(5)[ids][:, :, None] * (x @ w.numpy()))


@every_way
@pytest.mark.parametrize("branches", [False, True])
def test_is_differentiable(run, branches):
    w, x = tf.Variable(3.0), np.array([1.0, -2.0, 4.0], np.float32)

    def fn(e):
        return tf.cond(e > 0, lambda: w * e * e, lambda: w * e * e) if branches else w * e * e

    def gradients(x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = tf.vectorized_map(fn, x)
        return tape.gradient(y, [x, w])

    got = run(gradients, tf.constant(x))
    _close(got[0], 6 * x)
    _close(got[1], (x * x).sum())


@every_way
@pytest.mark.parametrize("place", ["directly", "call", "shared branch", "own branch", "nested"])
def test_keeps_custom_gradients(run, place):
    w, x = tf.Variable(2.0), floats(3, 2)

    @tf.custom_gradient
    def scaled(e):
        only_for_the_gradient = tf.exp(e)

        def gradient(g, variables):
            return g * only_for_the_gradient, [tf.reduce_sum(g * e * e)]

        return w * e, gradient

    fn = {
        "directly": scaled,
        "call": tf.function(scaled),
        "shared branch": lambda e: tf.cond(w > 0, lambda: scaled(e), lambda: e),
        "own branch": lambda e: tf.cond(e[0] > -9, lambda: scaled(e), lambda: e),
        "nested": lambda e: tf.vectorized_map(scaled, e),
    }[place]

    def gradients(x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = tf.vectorized_map(fn, x)
        return tape.gradient(y, [x, w])

    got = run(gradients, tf.constant(x))
    _close(got[0], np.exp(x))
    _close(got[1], (x * x).sum())


@every_way
def test_variables_change_in_program_order(run):
    total = tf.Variable(0.0)

    def accumulate(e):
        before = total + 0
        total.assign_add(e)
        return before

    got = run(lambda x: tf.vectorized_map(accumulate, x), tf.constant([1.0, 2.0, 4.0]))
    assert got.numpy().tolist() == [0, 1, 3]
    assert total.numpy() == 7


@every_way
def test_each_example_draws_its_own_numbers(run):
    def mapped(x):
        return tf.vectorized_map(lambda e: e + tf.random.uniform([2]), x, False)

    assert len(np.unique(run(mapped, tf.zeros([5])))) == 10


@every_way
def test_control_flow_and_tensor_arrays(run):
    def fn(n):
        squares = tf.TensorArray(tf.int32, size=0, dynamic_size=True)
        for i in tf.range(n):
            squares = squares.write(i, i * i)
        return tf.reduce_sum(squares.stack())

    got = run(lambda x: tf.vectorized_map(fn, x), tf.constant([1, 4, 3]))
    assert got.numpy().tolist() == [0, 14, 5]


@every_way
def test_nested(run):
    def outer_product(x, y):
        return tf.vectorized_map(lambda a: tf.vectorized_map(lambda b: tf.tensordot(a, b, 1), y), x)

    x, y = floats(3, 4), floats(2, 4)
    _close(run(outer_product, tf.constant(x), tf.constant(y)), x @ y.T)


@every_way
def test_control_flow_that_all_examples_share(run):
    turns = tf.Variable(3)

    def fn(e):
        # The batch reaches `late` only on the second turn, and one branch ignores it.
        early, late = tf.ones(2), tf.ones(2)
        for i in tf.range(turns):
            late = late + early if i > 0 else tf.zeros(2)
            early = tf.switch_case(i, [lambda: e, lambda: early * e])  # noqa: B023
        return late

    x = floats(4, 2)
    _close(run(lambda x: tf.vectorized_map(fn, x), tf.constant(x)), x + x * x)
    assert "TensorListStack" not in _ops(fn, x)
