"""Plans fold transposes and epilogues into matrix products, and keep steady weights packed."""

import gc
import itertools
import threading

import numpy as np
import pytest

import tensorflow as tf


def integers(*shape, seed=0, dtype=np.float32):
    """Small whole numbers, whose products are exact in any order."""
    return np.random.default_rng(seed).integers(-3, 4, shape).astype(dtype)


def compile_and_check(model, *arrays, expected=None):
    """Compares the compiled model with `expected` or eager mode, and returns its plan."""
    tensors = [tf.constant(array) for array in arrays]
    function = tf.function(model)
    wanted = model(*tensors) if expected is None else expected
    for actual, one in zip(tf.nest.flatten(function(*tensors)), tf.nest.flatten(wanted)):
        np.testing.assert_array_equal(actual, one)
    return function.experimental_get_plan(*tensors)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_bias_residual_and_relu_join_the_product(dtype):
    x, w, b, r = (integers(*s, dtype=dtype) for s in [(3, 7, 19), (19, 21), (21,), (3, 7, 21)])
    x[0, 0, 0] = np.nan
    plan = compile_and_check(
        lambda x, w, b, r: tf.nn.relu6(r + (x @ w + b)),
        *(x, w, b, r),
        expected=np.clip(r + x @ w + b, 0, 6),
    )
    assert plan.count(" = ") == plan.count("_Product") == 1


@pytest.mark.parametrize("shape", [(5, 1), (1,), (), (2, 5, 5), (1, 5), (5,), (5, 5), (1, 1, 5)])
def test_any_broadcast_addend_is_right(shape):
    x, w, b = integers(5, 4), integers(4, 5, seed=1), integers(*shape, seed=2)
    compile_and_check(lambda x, w, b: b + x @ w + b, x, w, b, expected=x @ w + 2 * b)


def test_a_product_that_is_used_twice_is_kept():
    def model(x, w):
        product = x @ w
        return tf.nn.relu(product), product

    compile_and_check(model, integers(5, 4), integers(4, 5))


def test_a_bias_after_a_reshape_must_span_the_columns():
    x, w = integers(6, 5), integers(5, 12, seed=1)
    for shape, bias in [
        ((6, 3, 4), (3, 4)),
        ((6, 3, 4), (4,)),
        ((12, 6), (12, 1)),
        ((2, 36), (36,)),
    ]:
        b = integers(*bias, seed=2)
        compile_and_check(
            lambda x, w, b, shape=shape: tf.reshape(x @ w, shape) + b,
            *(x, w, b),
            expected=(x @ w).reshape(shape) + b,
        )


def test_attention_and_its_gradient_transpose_nothing():
    def model(*inputs):
        with tf.GradientTape() as tape:
            tape.watch(inputs)
            q, k, v = (tf.transpose(one, [0, 2, 1, 3]) for one in inputs)
            result = tf.transpose(tf.matmul(q, k, transpose_b=True) @ v, [0, 2, 1, 3])
        return result, tape.gradient(result, inputs, result)

    plan = compile_and_check(model, *(integers(2, 9, 3, 17, seed=i) for i in range(3)))
    assert "Transpose" not in plan


@pytest.mark.parametrize("seed", range(8))
def test_transposes_around_a_product(seed):
    random = np.random.default_rng(seed)
    for _ in range(12):
        sizes = random.choice([1, 2, 5, 17], 5)
        a_batch, b_batch = (np.where(random.random(2) < 0.3, 1, sizes[:2]) for _ in range(2))
        a = integers(*a_batch, sizes[2], sizes[3], seed=seed)
        b = integers(*b_batch, sizes[3], sizes[4], seed=seed + 1)
        first, second, last = (random.permutation(4) for _ in range(3))

        def model(a, b, first=first, second=second, last=last):
            return tf.transpose(tf.transpose(a, first) @ tf.transpose(b, second), last)

        stored = a.transpose(np.argsort(first)), b.transpose(np.argsort(second))
        compile_and_check(model, *stored, expected=(a @ b).transpose(last))


def test_einsums_in_every_order_of_axes():
    sizes = {"b": 2, "i": 3, "j": 18, "k": 17, "l": 64}
    orders = [map("".join, itertools.permutations(x)) for x in ("bikj", "kjl", "bil")]
    for x, y, z in list(itertools.product(*orders))[::7]:
        a, b = (integers(*(sizes[letter] for letter in one)) for one in (x, y))
        np.testing.assert_array_equal(
            tf.einsum(f"{x},{y}->{z}", a, b), np.einsum(f"{x},{y}->{z}", a, b)
        )


def test_sums_of_products_are_chained():
    x, w, r = integers(6, 5), integers(3, 5, 7, seed=1), integers(6, 7, seed=2)
    plan = compile_and_check(
        lambda x, u, v, w, r: tf.add_n([x @ u, r, x @ v, x @ w]),
        *(x, *w, r),
        expected=r + x @ w.sum(0),
    )
    assert plan.count("_Product") == 2
    compile_and_check(lambda x, u, v: x @ u + x @ v, x, *w[:2], expected=x @ (w[0] + w[1]))


WRITES = [
    lambda w: w.assign(w + 1),
    lambda w: w.assign_add(tf.ones_like(w)),
    lambda w: w.scatter_nd_add([[0, 0]], [1.0]),
    lambda w: w[1].assign(w[2]),
    lambda w: tf.function(lambda: w.assign(w * 2 - 1))(),
]


@pytest.mark.parametrize("write", WRITES)
def test_packed_weights_follow_a_write(write):
    w = tf.Variable(integers(70, 80))
    function = tf.function(lambda x: x @ (2 * w))
    batches = [tf.constant(integers(rows, 70)) for rows in (5, 9)]
    assert "_Prepared" in function.experimental_get_plan(batches[0])
    for _ in range(3):
        for x in batches:
            np.testing.assert_array_equal(function(x), x.numpy() @ (2 * w.numpy()))
        write(w)


def test_packed_weights_follow_the_variable_that_is_passed():
    x = tf.constant(integers(5, 70))
    function = tf.function(lambda w: x @ w).get_concrete_function(tf.Variable(integers(70, 80)))
    for seed in range(4):
        weights = integers(70, 80, seed=seed)
        np.testing.assert_array_equal(function(tf.Variable(weights)), x.numpy() @ weights)
        gc.collect()


def test_a_write_inside_the_function_keeps_its_place():
    weights, x = integers(70, 80), integers(5, 70)
    w = tf.Variable(weights)

    @tf.function
    def step(x):
        before = w.read_value()
        w.assign_add(tf.ones_like(w))
        return x @ before, x @ w

    for turn in range(3):
        np.testing.assert_array_equal(step(x), [x @ (weights + turn), x @ (weights + turn + 1)])


def test_threads_see_whole_weights_while_another_writes():
    w = tf.Variable(tf.zeros([70, 80]))
    function = tf.function(lambda: tf.ones([5, 70]) @ w)
    results = []
    readers = [
        threading.Thread(target=lambda: results.extend(function().numpy() for _ in range(50)))
        for _ in range(3)
    ]
    for reader in readers:
        reader.start()
    for _ in range(50):
        w.assign_add(tf.ones_like(w))
    for reader in readers:
        reader.join()
    assert len(results) == 150
    assert all(np.ptp(result) == 0 for result in results)
    np.testing.assert_array_equal(function(), np.full([5, 80], 3500))
