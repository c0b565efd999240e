"""Conditionals, loops and tensor arrays, eagerly and in a graph, against NumPy."""

import collections

import numpy as np
import pytest

import tensorflow as tf

MATRIX = np.arange(6, dtype=np.float32).reshape(3, 2) - 2


def traced(function, *args):
    return tf.function(function, autograph=False)(*map(tf.constant, args))


def eager(function, *args):
    return function(*map(tf.constant, args))


def of_unknown_shape(function, *args):
    tensors = [tf.constant(arg) for arg in args]
    specs = [tf.TensorSpec(None, tensor.dtype) for tensor in tensors]
    return tf.function(function, input_signature=specs, autograph=False)(*tensors)


@pytest.fixture(params=[eager, traced, of_unknown_shape])
def run(request):
    def as_lists(function, *args):
        result = request.param(function, *args)
        return tf.nest.map_structure(lambda x: np.asarray(x).tolist(), result)

    return as_lists


def test_cond(run):
    def choose(x, y):
        return tf.cond(x < y, lambda: {"a": x + 1, "b": [1]}, lambda: {"a": y * 2, "b": [y]})

    assert run(choose, 1, 5) == {"a": 2, "b": [1]}
    assert run(choose, 7, 5) == {"a": 10, "b": [5]}


def test_cond_runs_one_branch(run):
    count = tf.Variable(0)
    run(lambda p: tf.cond(p, lambda: count.assign_add(1), lambda: count.assign_add(10)), False)
    assert count.numpy() == 10


def test_cond_relaxes_shapes():
    function = tf.function(lambda p: tf.cond(p, lambda: tf.ones([2, 3]), lambda: tf.ones([4, 3])))
    concrete = function.get_concrete_function(tf.TensorSpec([], tf.bool))
    assert concrete.structured_outputs.shape.as_list() == [None, 3]
    assert concrete(tf.constant(False)).shape == (4, 3)


def test_switch_case(run):
    branches = [lambda: 10, lambda: 11]
    assert [run(lambda i: tf.switch_case(i, branches), i) for i in (-1, 0, 1, 2)] == [
        11,
        10,
        11,
        11,
    ]
    assert run(lambda i: tf.switch_case(i, [lambda: i + 1]), 4) == 5
    numbered = {1: branches[0], 0: branches[1]}
    assert run(lambda i: tf.switch_case(i, numbered, lambda: 12), np.int64(2**32)) == 12


def test_case(run):
    def classify(x, **options):
        return tf.case([(x > 5, lambda: [2]), (x > 0, lambda: [1])], **options)

    assert [run(lambda x: classify(x, default=lambda: [0]), x) for x in (9, 3, -1)] == [2, 1, 0]
    assert run(lambda x: classify(x, strict=True), 3) == [1]
    with pytest.raises(tf.errors.InvalidArgumentError, match="more than one"):
        run(lambda x: classify(x, exclusive=True), 9)
    with pytest.raises(tf.errors.InvalidArgumentError, match="no default"):
        run(classify, -1)


def test_while_loop_with_nested_variables(run):
    Pair = collections.namedtuple("Pair", "previous current")

    def fibonacci(n):
        step = lambda i, pair: (i + 1, Pair(pair.current, pair.previous + pair.current))
        return tf.while_loop(lambda i, _: i < n, step, [0, Pair(0, 1)])

    assert run(fibonacci, 10) == [10, Pair(55, 89)]
    assert run(fibonacci, 0) == [0, Pair(0, 1)]


def test_while_loop_options(run):
    def double(limit):
        body = lambda x: tf.concat([x, x], 0)
        invariants = [tf.TensorShape([None])]
        return tf.while_loop(
            lambda x: True, body, [tf.ones(1)], invariants, maximum_iterations=limit
        )

    assert run(double, 2) == [[1.0] * 4]


def test_gradient_of_a_loop(run):
    def derivative(x, back_prop):
        with tf.GradientTape() as tape:
            tape.watch(x)
            body = lambda i, y: (i + 1, y * x)
            _, y = tf.while_loop(lambda i, _: i < 3, body, (0, x), back_prop=back_prop)
            y += x
        return tape.gradient(y, x)

    assert run(lambda x: derivative(x, True), 2.0) == 4 * 2**3 + 1
    assert run(lambda x: derivative(x, False), 2.0) == 1


@pytest.mark.parametrize(
    ("function", "error", "message"),
    [
        (lambda x: tf.cond(x > 0, lambda: 1, lambda: 1.5), TypeError, "int32 in true_fn"),
        (lambda x: tf.cond(x > 0, lambda: (x, x), lambda: x), ValueError, "nested as"),
        (lambda x: tf.cond(x > 0, lambda: None, lambda: x), ValueError, "None in true_fn"),
        (lambda x: tf.cond(x > 0, lambda: x), TypeError, "false_fn"),
        (lambda x: tf.switch_case(x, {0: int, 2: int}), ValueError, "numbered"),
        (lambda x: tf.while_loop(tf.identity, lambda y: [[y]], [x]), ValueError, "nested as"),
        (lambda x: tf.while_loop(tf.identity, lambda y: x / 2, [x]), TypeError, r"loop_vars\[0\]"),
        (
            lambda x: tf.while_loop(tf.identity, lambda y: y[None], [x]),
            ValueError,
            "shape_invariants",
        ),
        (lambda x: tf.map_fn(tf.identity, x), ValueError, "rank 1 or more"),
        (lambda x: tf.map_fn(lambda y: (y, y), x[None]), ValueError, "fn_output_signature"),
        (lambda x: tf.map_fn(sum, (tf.ones(1), tf.ones(2))), ValueError, "equally many"),
    ],
)
def test_mistake(function, error, message):
    with pytest.raises(error, match=message):
        traced(function, 1)


def test_map_fn(run):
    assert run(lambda x: tf.map_fn(tf.square, x), MATRIX) == np.square(MATRIX).tolist()

    def summarize(x):
        signature = {"sum": tf.float32, "signs": tf.TensorSpec([2], tf.bool)}
        fn = lambda pair: {"sum": tf.reduce_sum(pair[0] + pair[1]), "signs": pair[0] > 0}
        return tf.map_fn(fn, (x, 2 * x), fn_output_signature=signature)

    assert run(summarize, MATRIX) == {
        "sum": (3 * MATRIX).sum(1).tolist(),
        "signs": (MATRIX > 0).tolist(),
    }


def test_map_fn_converts_its_function_and_knows_the_shape():
    def positive_part(x):
        return x if x[0] > 0 else tf.zeros_like(x)

    function = tf.function(lambda x: tf.map_fn(positive_part, x))
    assert function.get_concrete_function(tf.constant(MATRIX)).structured_outputs.shape == (3, 2)
    np.testing.assert_array_equal(function(tf.constant(MATRIX)), MATRIX * (MATRIX[:, :1] > 0))
    assert function(tf.zeros([0, 2])).shape == (0, 2)


def test_scan_and_folds(run):
    assert run(lambda x: tf.scan(tf.add, x), MATRIX) == MATRIX.cumsum(0).tolist()
    assert run(lambda x: tf.scan(tf.add, x, reverse=True), [1, 2, 3]) == [6, 5, 3]
    digits = lambda total, digit: total * 10 + tf.reshape(digit, [])
    assert run(lambda x: tf.scan(digits, x, 9), [1, 2]) == [91, 912]
    assert run(lambda x: tf.foldl(digits, x), [1, 2, 3]) == 123
    assert run(lambda x: tf.foldr(digits, x, 4), [1, 2, 3]) == 4321


def test_gradient_of_scan(run):
    def derivative(x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            products = tf.scan(tf.multiply, x)
        return tape.gradient(products, x)

    assert run(derivative, [2.0, 3.0, 4.0]) == [1 + 3 + 12, 2 + 8, 6]


def test_tensor_array(run):
    def use(x):
        array = tf.TensorArray(tf.float32, 1, dynamic_size=True, clear_after_read=False)
        array = array.write(0, [9, 9]).scatter([4, 1, 2], x)
        return array.size(), array.read(4), array.gather([2, 3]), array.stack(), array.concat()

    expected = np.stack([[9, 9], MATRIX[1], MATRIX[2], [0, 0], MATRIX[0]])
    parts = expected[4], expected[2:4], expected, expected.ravel()
    assert run(use, MATRIX) == (5, *(part.tolist() for part in parts))


def test_tensor_array_of_several_shapes(run):
    def use(x):
        array = tf.TensorArray(tf.float32, 2, infer_shape=False, clear_after_read=False)
        array = array.split(x, [1, 2])
        return array.read(1), array.concat()

    assert run(use, MATRIX) == (MATRIX[1:].tolist(), MATRIX.tolist())


def test_tensor_array_crosses_a_function_boundary():
    array = tf.TensorArray(tf.int32, 2).write(0, 5)
    assert tf.TensorArraySpec.from_value(array) == tf.TensorArraySpec([], tf.int32)
    assert tf.TensorArraySpec(None, tf.int32, infer_shape=False).is_compatible_with(array)
    assert not tf.TensorArraySpec([2], tf.int32).is_compatible_with(array)
    assert tf.function(lambda a: a.write(1, 6))(array).stack().numpy().tolist() == [5, 6]
    assert array.stack().numpy().tolist() == [5, 0]


@pytest.mark.parametrize(
    ("use", "error", "message"),
    [
        (lambda a: a.write(2, 1.0), tf.errors.OutOfRangeError, "not resizeable"),
        (lambda a: a.read(-1), tf.errors.OutOfRangeError, "index -1"),
        (lambda a: a.write(1, tf.constant(1)), tf.errors.InvalidArgumentError, "dtype int32"),
        (lambda a: a.write(1, [1.0]), ValueError, "infer_shape=False"),
        (lambda a: (a.read(0), a.read(0)), tf.errors.InvalidArgumentError, "twice"),
        (lambda a: a.unstack([1.0, 2.0, 3.0]), ValueError, "static size 2"),
    ],
)
def test_eager_tensor_array_mistake(use, error, message):
    with pytest.raises(error, match=message):
        use(tf.TensorArray(tf.float32, 2).write(0, 1.0))


@pytest.mark.parametrize("is_first", [True, False])
def test_branches_may_index_their_slices_with_different_dtypes(is_first):
    def slices(row, dtype):
        return lambda: tf.IndexedSlices(tf.ones([1]), tf.constant([row], dtype), tf.constant([2]))

    result = traced(lambda p: tf.cond(p, slices(0, tf.int32), slices(1, tf.int64)), is_first)
    assert result.indices.dtype == tf.int64
    assert result.indices.numpy().tolist() == [0 if is_first else 1]
