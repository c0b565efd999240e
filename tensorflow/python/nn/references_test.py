"""What upstream cannot compute, or gets wrong, against direct computation."""

import itertools

import numpy as np
import pytest
from scipy import special, stats

import tensorflow as tf
from tensorflow.python.testing.op_table import Case, floats, table_test

ONES = [1, 1, 1, 1]


def spell(path, blank):
    return tuple(label for label, _ in itertools.groupby(path) if label != blank)


def labelling_probabilities(logits, blank):
    """Adds up every path through the frames."""
    probabilities, totals = special.softmax(logits, -1), {}
    for path in itertools.product(range(logits.shape[1]), repeat=len(logits)):
        chance = probabilities[range(len(logits)), path].prod()
        totals[spell(path, blank)] = totals.get(spell(path, blank), 0) + chance
    return totals


def local_response(x):
    sums = [(x[..., max(c - 1, 0) : c + 2] ** 2).sum(-1) for c in range(x.shape[-1])]
    return x / (1 + 0.5 * np.stack(sums, -1)) ** 0.75


def pointwise(x, w):
    return np.einsum("...i,io->...o", x, w.reshape(w.shape[-2:]))


test_references = table_test(
    [
        Case(
            lambda x: tf.nn.ctc_loss([[1, 1, 2]], x, [3], [5]),
            lambda x: -np.log([labelling_probabilities(x[:, 0], 0)[1, 1, 2]]),
            floats(5, 1, 3),
            gradients=1,
            name="ctc_loss",
        ),
        Case(
            lambda x: tf.nn.ctc_loss([[0]], x, [1], [2]),
            # The paths are blank-label, label-blank and label-label, which all emit class 0 twice.
            lambda x: -np.log([3 * special.softmax(x, -1)[:, 0, 0].prod()]),
            floats(2, 1, 3),
            gradients=1,
            name="ctc_loss_of_a_blank",
        ),
        Case(tf.nn.lrn, lambda x, *_: local_response(x), floats(1, 2, 1, 4), 1, 1, 0.5, 0.75),
        Case(
            lambda x: tf.nn.max_pool_with_argmax(x, 2, 2, "VALID", output_dtype=tf.int32)[0],
            lambda x: x.reshape(2, 2, 2, 1, 2, 3).max((2, 4)),
            floats(2, 4, 2, 3),
            name="max_pool_with_argmax",
        ),
        Case(
            lambda x, argmax: tf.raw_ops.MaxPoolGradGradWithArgmax(
                input=x, grad=x, argmax=argmax, ksize=[1, 2, 1, 1], strides=ONES, padding="VALID"
            ),
            lambda x, _: np.stack([x[0, 1:], x[1, :1]]),
            floats(2, 2, 1, 1),
            np.array([1, 0]).reshape(2, 1, 1, 1),
            name="at_argmax",
        ),
        Case(
            tf.math.approx_min_k,
            lambda x, *_: (np.sort(x, 0)[:2], np.argsort(x, 0)[:2].astype("int32")),
            floats(5, 2, 3),
            2,
            0,
        ),
        Case(tf.guarantee_const, lambda x: x, floats(3)),
        Case(
            lambda x, w: tf.conv(x, w, ONES, "VALID", batch_dims=2, groups=2),
            lambda x, w: x * w[0, 0, 0],
            floats(2, 1, 2, 2, 2),
            floats(1, 1, 1, 2),
            name="groups",
        ),
        Case(
            lambda x, w: tf.conv(x, w, [1] * 5, "EXPLICIT", [0, 0, 1] + [0] * 7),
            lambda x, w: pointwise(np.pad(x, [(0, 0), (1, 0), (0, 0), (0, 0), (0, 0)]), w),
            floats(1, 2, 1, 2, 2),
            floats(1, 1, 1, 2, 3),
            name="explicit_3d",
        ),
        Case(
            lambda w, g: tf.conv2d_backprop_input_v2(
                tf.zeros([1, 2, 2, 2], w.dtype), w, g, ONES, "SAME"
            ),
            lambda w, g: pointwise(g, w.swapaxes(2, 3)),
            floats(1, 1, 2, 3),
            floats(1, 2, 2, 3),
            name="backprop_input",
        ),
        Case(
            lambda x, g: tf.conv2d_backprop_filter_v2(
                x, tf.zeros([1, 1, 2, 3], x.dtype), g, ONES, "SAME"
            ),
            lambda x, g: np.einsum("nhwi,nhwo->io", x, g)[None, None],
            floats(1, 2, 2, 2),
            floats(1, 2, 2, 3),
            name="backprop_filter",
        ),
    ]
)


def test_a_wide_beam_finds_the_likeliest_labellings():
    logits = floats(5, 1, 3, dtype=np.float64)
    best = sorted(labelling_probabilities(logits[:, 0], 2).items(), key=lambda item: -item[1])[:6]
    paths, scores = tf.nn.ctc_beam_search_decoder(logits, [5], top_paths=6)
    assert [tuple(path.values.numpy()) for path in paths] == [labels for labels, _ in best]
    np.testing.assert_allclose(np.exp(scores[0]), [chance for _, chance in best])


def test_a_large_ctc_loss_is_not_capped():
    logits = np.array([[[0.0, -2000.0]]], np.float32)
    np.testing.assert_allclose(tf.nn.ctc_loss([[1]], logits, [1], [1]), [2000])


@pytest.mark.parametrize("labels", [[1, 1], [1, 2, 1]])
def test_dense_labels_without_an_alignment_have_a_finite_loss_and_no_gradient(labels):
    logits = tf.Variable(floats(2, 1, 3))
    with tf.GradientTape() as tape:
        loss = tf.nn.ctc_loss([labels], logits, [len(labels)], [2])
    np.testing.assert_allclose(loss, [-np.log(1e-307)], rtol=1e-6)
    np.testing.assert_array_equal(tape.gradient(loss, logits), np.zeros((2, 1, 3)))


def test_windows_propagate_nan():
    x = np.array([1, np.nan, 3, 2], np.float32).reshape(1, 2, 2, 1)
    maximum, place = tf.nn.max_pool_with_argmax(x, 2, 2, "VALID")
    assert np.isnan(maximum) and place == 1
    assert np.isnan(tf.nn.fractional_max_pool(x, 2.0)[0])
    assert np.isnan(tf.nn.dilation2d(x, np.zeros((2, 2, 1), "f"), ONES, "VALID", "NHWC", ONES))


def assert_drawn_in_proportion(classes, weights):
    counts = np.bincount(classes, minlength=len(weights))
    assert stats.chisquare(counts, np.divide(weights, sum(weights)) * len(classes)).pvalue > 1e-3


def test_fixed_unigrams_are_drawn_in_proportion():
    classes = tf.nn.fixed_unigram_candidate_sampler(
        [[1]],
        1,
        4000,
        False,
        6,
        distortion=0.5,
        num_reserved_ids=1,
        unigrams=[1, 4, 9, 1, 25],
        seed=1,
    )[0]
    assert_drawn_in_proportion(classes - 1, [1, 2, 3, 1, 5])


def test_learned_unigrams_follow_the_true_classes():
    @tf.function
    def draw():
        return tf.nn.learned_unigram_candidate_sampler([[2, 2, 0]], 3, 4000, False, 3, seed=1)[0]

    assert_drawn_in_proportion(draw(), [1, 1, 1])
    assert_drawn_in_proportion(draw(), [2, 1, 3])


def test_too_few_drawable_classes_are_an_error():
    with pytest.raises(tf.errors.InvalidArgumentError, match="distinct"):
        tf.nn.fixed_unigram_candidate_sampler([[0]], 1, 2, True, 3, unigrams=[1, 0, 0])
