import traceback

import numpy as np
import pytest

import tensorflow as tf
from tensorflow import debugging

Invalid = tf.errors.InvalidArgumentError


def without_shapes(function, count):
    return tf.function(function, input_signature=[tf.TensorSpec(None)] * count)


@pytest.mark.parametrize(
    ("check", "good", "bad"),
    [
        (debugging.assert_equal, ([1, 1], 1), ([1, 2], 1)),
        (debugging.assert_none_equal, ([1, 2], 0), ([1, 0], 0)),
        (debugging.assert_less, ([0, 0], 1), ([0, 1], 1)),
        (debugging.assert_less_equal, ([0, 1], 1), (2, 1)),
        (debugging.assert_greater, ([], 1), ([2, 1], 1)),
        (debugging.assert_greater_equal, ([2, 1], 1), (np.nan, 1)),
        (debugging.assert_near, (1 + 1e-6, 1), (1.001, 1)),
        (debugging.assert_positive, ([1],), ([1, 0],)),
        (debugging.assert_non_negative, ([0],), ([1, -1],)),
        (debugging.assert_negative, ([-1],), (0,)),
        (debugging.assert_non_positive, ([0],), ([[1]],)),
    ],
)
def test_values(check, good, bad):
    good, bad = ([np.float32(x) for x in values] for values in (good, bad))
    assert check(*good) is None
    traced = without_shapes(lambda *args: check(*args, message="mine"), len(good))
    traced(*good)
    with pytest.raises(Invalid, match="mine"):
        check(*bad, message="mine")
    with pytest.raises(Invalid, match="assertion failed: .mine"):
        traced(*bad)
    with tf.Graph().as_default():
        assert check(*good).type == "NoOp"
        with pytest.raises(Invalid):
            check(*bad)


def test_assert_shows_its_data():
    with pytest.raises(Invalid, match=r"\[why\] \[0 1\.\.\.\]"):
        tf.Assert(False, ["why", tf.range(5)], summarize=2)
    for condition in ([True, False], tf.zeros([0], tf.bool)):
        with pytest.raises(Invalid, match="scalar"):
            tf.Assert(condition, ["why"])


@pytest.mark.parametrize(
    ("check", "good", "bad"),
    [
        (lambda x: debugging.assert_rank(x, 1), [2], []),
        (lambda x: debugging.assert_rank_at_least(x, 2), [1, 1, 1], [2]),
        (lambda x: debugging.assert_rank_in(x, [0, 2]), [], [2]),
        (lambda x: debugging.assert_shapes([(x, ("N", "N"))]), [2, 2], [2, 3]),
        (lambda x: debugging.assert_shapes([(x, (..., None, "3"))]), [4, 2, 3], [3, 2]),
        (lambda x: debugging.assert_shapes([(x, ())]), [1], [2]),
        (lambda x: debugging.assert_shapes([(x, "N"), (tf.ones([1, 4]), "N.")]), [], [4]),
        (lambda x: debugging.assert_shapes([(x, "AB")]), [1, 2], [1]),
    ],
)
def test_shapes(check, good, bad):
    traced = without_shapes(check, 1)
    check(tf.ones(good))
    traced(tf.ones(good))
    with pytest.raises(ValueError, match="must have"):
        check(tf.ones(bad))
    with pytest.raises(Invalid, match="must have"):
        traced(tf.ones(bad))


@pytest.mark.parametrize(
    ("check", "good", "bad", "error"),
    [
        (debugging.assert_scalar, 1, [1], ValueError),
        (debugging.assert_integer, 1, 1.0, TypeError),
        (lambda x: debugging.assert_type(x, tf.float32), 1.0, 1, TypeError),
        (debugging.assert_proper_iterable, [1], "text", TypeError),
        (debugging.assert_same_float_dtype, [tf.ones(1)], [tf.range(1)], ValueError),
    ],
)
def test_types(check, good, bad, error):
    check(good)
    with pytest.raises(error):
        check(bad)


def test_is_numeric_tensor():
    found = [debugging.is_numeric_tensor(x) for x in (tf.ones(1), tf.constant(True), 1.0)]
    assert found == [True, False, False]


@pytest.mark.parametrize("dtype", [tf.float16, tf.bfloat16, tf.float32, tf.float64])
def test_check_numerics(dtype):
    assert debugging.assert_all_finite(tf.ones([], dtype), "fine").numpy() == 1
    bad = tf.constant([np.nan, -np.inf, np.inf], dtype)
    with pytest.raises(Invalid, match="mine : Tensor had Inf and NaN values"):
        debugging.check_numerics(bad, "mine")
    with pytest.raises(Invalid, match=r"had -Inf and \+Inf values"):
        tf.raw_ops.CheckNumericsV2(tensor=bad[1:], message="")


def test_check_numerics_checks_the_gradient():
    x = tf.Variable(0.0)
    with tf.GradientTape() as tape:
        y = tf.sqrt(debugging.check_numerics(x, "mine"))
    with pytest.raises(Invalid, match="in gradient. mine"):
        tape.gradient(y, x)


def test_enable_check_numerics():
    zero = tf.constant(0.0)
    debugging.enable_check_numerics()
    try:
        traced = tf.function(lambda x: tf.minimum(1 / x, 1.0))
        assert traced(zero + 2).numpy() == 0.5
        for function in (traced, tf.math.log):
            with pytest.raises(Invalid, match=r'(?s)op "(RealDiv|Log)".*assertions_test\.py'):
                function(zero)
    finally:
        debugging.disable_check_numerics()
    assert tf.math.log(zero).numpy() == -np.inf


def test_traceback_filtering():
    def depth():
        with pytest.raises(ValueError, match="MatMul") as caught:
            tf.function(lambda x: tf.matmul(x, x))(tf.ones([2, 3]))
        return len(traceback.extract_tb(caught.tb))

    assert debugging.is_traceback_filtering_enabled()
    filtered = depth()
    debugging.disable_traceback_filtering()
    try:
        assert depth() > filtered
    finally:
        debugging.enable_traceback_filtering()
