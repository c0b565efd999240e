"""Compiled convolutions and poolings against eager mode, which computes each op directly."""

import re

import numpy as np
import pytest

import tensorflow as tf

RANDOM = np.random.default_rng(0)


def normal(*shape):
    return RANDOM.standard_normal(shape, np.float32)


def weights(*shape):
    return tf.Variable(normal(*shape))


def positive(*shape):
    return tf.Variable(np.abs(normal(*shape)) + 0.5)


def assert_close(got, expected):
    for one, other in zip(tf.nest.flatten(got), tf.nest.flatten(expected), strict=True):
        largest = np.abs(other.numpy()[np.isfinite(other)]).max(initial=0)
        np.testing.assert_allclose(one, other, rtol=0, atol=1e-5 * largest, strict=True)


def check(function, *arguments):
    """Returns the plan's ops, without those that fetch weights."""
    arguments = [tf.constant(argument) for argument in arguments]
    compiled = tf.function(function, autograph=False)
    assert_close(compiled(*arguments), function(*arguments))
    ops = re.findall(r"= (\w+)", compiled.experimental_get_plan(*arguments))
    return [op for op in ops if op not in ("ReadVariableOp", "_Prepared", "Reshape")]


def dense(x, w):
    return tf.nn.conv2d(x, w, 1, "SAME")


def depthwise(x, w):
    return tf.nn.depthwise_conv2d(x, w, [1, 1, 1, 1], "SAME")


# The op in the plan, the convolution, its input's channels, and a filter with 18 outputs.
KINDS = {
    "pointwise": ("_Convolve", dense, 5, (1, 1, 5, 18)),
    "grouped": ("_Convolve", dense, 6, (3, 2, 2, 18)),
    "winograd": ("_WinogradConvolve", dense, 33, (3, 3, 33, 18)),
    "depthwise": ("_DepthwiseConvolve", depthwise, 18, (3, 3, 18, 1)),
    "multiplied": ("_DepthwiseConvolve", depthwise, 9, (5, 2, 9, 2)),
}
each_kind = pytest.mark.parametrize("op, convolve, channels, shape", KINDS.values(), ids=KINDS)

A, B, C, D = weights(18), weights(18), weights(18), positive(18)
TAILS = {
    "nothing": lambda y, other: y,
    "bias": lambda y, other: tf.nn.relu(tf.nn.bias_add(y, A)),
    "reshaped bias": lambda y, other: tf.nn.relu6(tf.reshape(A, [1, 1, 1, 18]) + y),
    "normalization": lambda y, other: tf.nn.batch_normalization(y + A, B, D, C, A, 1e-3),
    "fused normalization": lambda y, other: tf.raw_ops.FusedBatchNormV3(
        x=y, scale=A, offset=B, mean=C, variance=D, is_training=False
    )[0],
    "scalars": lambda y, other: (0.5 * y - 2.0) / D,
    "scale": lambda y, other: y * A,
    "residual": lambda y, other: tf.nn.relu(other + (y * A + B)),
    "clamps": lambda y, other: tf.minimum(tf.nn.relu(y), 2.5),
    "disjoint clamps": lambda y, other: tf.maximum(tf.nn.relu6(y), 7.0),
    "activation": lambda y, other: tf.nn.softplus(tf.nn.relu(y + other)),
}


@each_kind
@pytest.mark.parametrize("tail", TAILS.values(), ids=TAILS)
def test_a_convolution_takes_in_its_tail(op, convolve, channels, shape, tail):
    w = tf.Variable(normal(*shape) / 8)
    x, other = normal(2, 11, 12, channels), normal(2, 11, 12, 18)
    assert check(lambda x, other: tail(convolve(x, w), other), x, other) == [op]


@each_kind
@pytest.mark.parametrize(
    "tail",
    [
        lambda y, z: (y, tf.nn.relu(y)),
        lambda y, z: A - y,
        lambda y, z: D / (y + 100.0),
        lambda y, z: y + z[:1],
        lambda y, z: y + z[..., :1],
        lambda y, z: y[:1] + z,
        lambda y, z: y + y,
        lambda y, z: tf.nn.relu(y) + z,
        lambda y, z: (y + z) * A,
        lambda y, z: tf.nn.leaky_relu(y),
        lambda y, z: tf.reshape(y, [2, 11, 18, 12]) + A[:12],
        lambda y, z: tf.raw_ops.FusedBatchNormV3(x=y, scale=A, offset=B, mean=[], variance=[])[0],
    ],
)
def test_other_tails_stay_apart(op, convolve, channels, shape, tail):
    w, x, z = weights(*shape), normal(2, 11, 12, channels), normal(2, 11, 12, 18)
    ops = check(lambda x, z: tail(convolve(x, w), z), x, z)
    assert op in ops and len(ops) > 1


@each_kind
def test_filters_and_biases_may_be_arguments(op, convolve, channels, shape):
    x = normal(3, 12, 12, channels)
    assert check(lambda x, w, b: convolve(x, w) + b, x, normal(*shape), normal(18)) == [op]


@each_kind
def test_writes_to_weights_are_seen(op, convolve, channels, shape):
    w, scale, x = weights(*shape), weights(18), tf.constant(normal(1, 12, 12, channels))

    def layer():
        return convolve(x, w) * scale + A

    def around_a_write():
        before = layer()
        w.assign(-w)
        return before, layer()

    compiled = tf.function(layer)
    for variable in (w, scale, w):
        variable.assign_add(normal(*variable.shape))
        assert_close(compiled(), layer())
    before = layer()
    assert_close(tf.function(around_a_write)(), (before, layer()))


@each_kind
@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_what_is_not_finite_reaches_only_its_windows(op, convolve, channels, shape, value):
    w, x = weights(*shape), normal(2, 11, 12, channels)
    x[1, 5, 6, 2] = value
    assert check(lambda x: tf.nn.relu(convolve(x, w) * A + B), x) == [op]


@pytest.mark.parametrize("stride", [1, 2])
def test_a_border_of_zeros_becomes_padding(stride):
    w, each, x = weights(3, 3, 20, 24), weights(3, 3, 20, 1), normal(2, 13, 10, 20)
    strides, border = [1, stride, stride, 1], [[0, 0], [0, 1], [4, 2], [0, 0]]

    def both(x, value=0.0):
        padded = tf.pad(x, border, constant_values=value)
        return (
            tf.nn.conv2d(padded, w, strides, "VALID"),
            tf.nn.depthwise_conv2d(padded, each, strides, "SAME"),
        )

    assert len(check(both, x)) == 2
    assert "PadV2" in check(lambda x: both(x, 1.0), x)
    assert "Pad" in check(lambda x: dense(tf.pad(x[..., 1:], [[0, 0]] * 3 + [[1, 0]]), w), x)


def test_two_convolutions_share_their_sum():
    first, second, x = weights(1, 1, 4, 18), weights(3, 3, 4, 18), normal(1, 5, 5, 4)
    ops = check(lambda x: tf.nn.relu((dense(x, first) + A) + dense(x, second) * B), x)
    assert ops == ["_Convolve", "_Convolve"]


def test_one_and_three_dimensions():
    line, box = weights(3, 4, 18), weights(2, 3, 2, 4, 18)
    assert check(lambda x: tf.nn.conv1d(x, line, 2, "SAME") + A, normal(2, 9, 4))[-1] == "_Convolve"
    x = normal(2, 4, 5, 6, 4)
    assert check(lambda x: tf.nn.conv3d(x, box, [1] * 5, "SAME") * A, x) == ["_Convolve"]


def test_other_dtypes_layouts_and_empty_batches_are_left_alone():
    w, x = normal(3, 3, 4, 4), normal(2, 4, 4, 4)
    assert check(dense, x.astype(np.float64), w.astype(np.float64)) == ["Conv2D"]
    assert check(lambda x: tf.nn.conv2d(x, w, 1, "SAME", "NCHW"), x) == ["Conv2D"]
    assert "_Convolve" not in check(dense, x[:0], w)


def gradients(function, *arguments):
    with tf.GradientTape() as tape:
        tape.watch(arguments)
        result = function(*arguments)
    slopes = np.random.default_rng(1).standard_normal(result.shape, np.float32)
    return [result, *tape.gradient(result, arguments, tf.constant(slopes))]


@pytest.mark.parametrize("padding", ["SAME", "VALID", [[0, 0], [3, 0], [1, 4], [0, 0]]])
@pytest.mark.parametrize("value", [1, np.inf])
def test_gradients_by_winograd(padding, value):
    x, w = normal(5, 14, 17, 24), normal(3, 3, 24, 35)
    x[2, 3, 4, 5] = w[1, 1, 2, 3] = value
    ops = check(lambda *both: gradients(lambda x, w: tf.nn.conv2d(x, w, 1, padding), *both), x, w)
    assert ops.count("_WinogradConvolve") == 2 and "_WinogradFilterGradient" in ops


@pytest.mark.parametrize("rectify", [tf.nn.relu, tf.nn.relu6, tf.identity])
@pytest.mark.parametrize("add", [tf.add, tf.nn.bias_add])
@pytest.mark.parametrize(
    "window", [(2, 2, "VALID"), (2, 2, "SAME"), (3, 2, "SAME"), (2, 3, "VALID"), (3, 3, "SAME")]
)
@pytest.mark.parametrize("height", [8, 9])
def test_gradients_through_pooling(rectify, add, window, height):
    def stage(x, w, b):
        return tf.nn.max_pool2d(rectify(add(dense(x, w), b)), *window)

    # Whole numbers, so that there are ties and they break in the same way.
    arguments = [np.round(normal(*shape)) for shape in [(3, height, 10, 2), (3, 3, 2, 13), (13,)]]
    check(lambda *three: gradients(stage, *three), *arguments)
    plan = tf.function(gradients).experimental_get_plan(stage, *map(tf.constant, arguments))
    assert not re.search(r"\[3,.,10,13\].* = fused", plan)


@pytest.mark.parametrize(
    "rectify, border, is_skipped",
    [(tf.nn.relu, 1, True), (tf.nn.relu, 3, False), (tf.negative, 1, False)],
)
def test_pooling_skips_a_border_that_cannot_win(rectify, border, is_skipped):
    amounts = [[0, 0], [border, 1], [1, 2], [0, 0]]
    x = normal(2, 8, 9, 5)
    ops = check(lambda x: tf.nn.max_pool2d(tf.pad(rectify(x), amounts), 3, 2, "VALID"), x)
    assert ("Pad" not in ops) == is_skipped


class Network:
    """Has one of each op that can take a batch a few images at a time."""

    def __init__(self):
        self.filters = [weights(3, 3, 3, 24), weights(3, 3, 24, 1), weights(3, 3, 24, 24)]

    def __call__(self, x, between=tf.identity):
        first = between(tf.nn.relu(dense(x, self.filters[0])))
        gate = tf.sigmoid(tf.reduce_mean(first, [1, 2]))
        y = dense(depthwise(first, self.filters[1]), self.filters[2]) / 50.0 + first
        y = tf.concat([y * tf.reshape(gate, [-1, 1, 1, 24]), x], -1)
        return tf.nn.avg_pool2d(tf.pad(y, [[0, 0], [1, 0], [0, 1], [0, 0]]), 2, 2, "VALID")


@pytest.mark.parametrize("batch, side", [(3, 105), (13, 45), (24, 30)])
def test_a_large_batch_goes_in_groups(batch, side):
    network, x = Network(), normal(batch, side, side, 3)
    assert check(network, x)[0] == "_ByImages"
    assert "_ByImages" not in check(network, x[:1])


@pytest.mark.parametrize(
    "between",
    [
        lambda y: y - tf.reduce_mean(y, 0),
        lambda y: y - tf.reduce_mean(y, [-4, 1], keepdims=True),
        lambda y: y * tf.reduce_max(y, [1, 2]),
        lambda y: y + tf.range(24.0)[:, None, None, None],
        lambda y: tf.concat([y, y], 0)[3:27],
        lambda y: tf.pad(y, [[1, 0], [0, 0], [0, 0], [0, 0]])[:-1],
        lambda y: tf.raw_ops.Select(condition=np.arange(24) % 3 > 0, t=y, e=-y),
    ],
)
def test_groups_do_not_cut_what_mixes_images(between):
    network = Network()
    check(lambda x: network(x, between), normal(24, 40, 24, 3))


def test_groups_give_up_values_that_are_needed_later():
    network = Network()

    def both(x):
        inner = []
        return network(x, lambda y: inner.append(y) or y), inner[0]

    check(both, normal(3, 105, 105, 3))


@pytest.mark.parametrize("batch, height, width", [(1, 71, 83), (2, 9, 700), (1, 400, 15)])
@pytest.mark.parametrize("first_size, first_stride", [(1, 1), (3, 2)])
@pytest.mark.parametrize(
    "size, stride, padding",
    [(3, 1, "SAME"), (3, 2, "VALID"), (5, 2, "SAME"), (3, 1, [[0, 0], [2, 2], [0, 1], [0, 0]])],
)
def test_a_depthwise_layer_takes_its_input_by_strips(
    batch, height, width, first_size, first_stride, size, stride, padding
):
    first, second, bias = weights(first_size, 2, 3, 36), weights(size, 3, 36, 1), weights(36)

    def both(x):
        y = tf.nn.relu6(tf.nn.conv2d(x, first, first_stride, "SAME") + bias)
        return y, tf.nn.depthwise_conv2d(y, second, [1, stride, stride, 1], padding) * bias

    x = normal(batch, height * first_stride, width * first_stride, 3)
    other = normal(*both(x)[1].shape)
    ops = check(lambda x, other: both(x)[1] + other, x, other)
    assert ops == ["_ConvolveAndDepthwiseConvolve"]
    assert check(both, x) == ["_Convolve", "_DepthwiseConvolve"]
