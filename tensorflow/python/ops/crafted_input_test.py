"""Inputs that could end or hang the process, and that random calls are too simple to build."""

import os
import threading

import numpy as np
import pytest

import tensorflow as tf

raw = tf.raw_ops
MEMORY = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
MOST_INT32, HUGE = 2**31 - 1, 2**50
NO_INDICES = np.zeros([0, 2], np.int64)


def hollow(*shape, dtype=tf.float32):
    """A tensor that takes no memory, since one of its axes is empty."""
    return tf.reshape(tf.zeros([0], dtype), tf.constant(shape, tf.int64))


def crossed(indices, values, shapes, dense):
    return raw.SparseCrossV2(
        indices=indices, values=values, shapes=shapes, dense_inputs=dense, sep="_"
    )


def long_labelling():
    count = 2**18
    indices = np.stack([np.zeros(count, np.int64), np.arange(count)], 1)
    return raw.CTCLoss(tf.zeros([count, 1, 2]), indices, tf.zeros([count], tf.int32), [count])


def long_pads():
    return raw.StringNGrams(["a"], np.array([0, 1]), "", [40_000], "<" * 9999, ">", -1, False)


NEEDS_TOO_MUCH = {
    "list of empty rows": lambda: raw.TensorListFromTensor(hollow(MOST_INT32, 0), [0]),
    "boxed empty rows": lambda: raw.RaggedTensorToVariant([], hollow(MOST_INT32, 0), True),
    "serialized empty rows": lambda: raw.SerializeManySparse(
        NO_INDICES, hollow(0), [2**30, 1], tf.variant
    ),
    "sparse cross": lambda: crossed([NO_INDICES], [hollow(0, dtype=tf.int64)], [[HUGE, 1]], []),
    "dense cross": lambda: crossed([], [], [], [hollow(HUGE, 0, dtype=tf.int64)]),
    "filled rows": lambda: raw.SparseFillEmptyRows(NO_INDICES, hollow(0), [HUGE, 1], 0.0),
    "indices without columns": lambda: raw.SparseAddGrad(
        hollow(0), *(hollow(rows, 0, dtype=tf.int64) for rows in (HUGE, 0, 0))
    ),
    "reserved classes": lambda: raw.FixedUnigramCandidateSampler(
        [[0]], 1, 1, False, HUGE + 1, num_reserved_ids=HUGE, unigrams=[1.0]
    ),
    "wide beam": lambda: raw.CTCBeamSearchDecoder(tf.zeros([40, 1, 9]), [40], HUGE, 1),
    "long labelling": long_labelling,
    "long pads": long_pads,
    "wide numbers": lambda: tf.strings.as_string(tf.zeros([2**12]), width=2**30),
}


@pytest.mark.skipif(MEMORY >= 2**38, reason="Some of these fit in so much memory.")
@pytest.mark.parametrize("name", NEEDS_TOO_MUCH)
def test_small_inputs_cannot_exhaust_the_memory(name):
    with pytest.raises(tf.errors.ResourceExhaustedError, match="no room for"):
        NEEDS_TOO_MUCH[name]()


def test_a_beam_may_be_wider_than_all_labellings():
    logits = np.log(np.array([[[0.7, 0.2, 0.1]]], np.float32))
    result = raw.CTCBeamSearchDecoder(logits, [1], HUGE, 3)
    np.testing.assert_allclose(np.exp(result.log_probability), [[0.7, 0.2, 0.1]], rtol=1e-5)


def test_gathered_row_splits_cannot_overflow():
    with pytest.raises(tf.errors.InvalidArgumentError, match="overflows"):
        raw.RaggedGather([np.array([0, 2**62])], hollow(2**62, 0), [0] * 4, 1)


def test_the_bound_on_sequence_lengths_cannot_overflow():
    with pytest.raises(tf.errors.InvalidArgumentError, match="overflows"):
        raw.ReverseSequence(hollow(2**63 - 1, 0), hollow(0, dtype=tf.int64), 0, 1)


def test_windows_check_elements_against_their_declared_types():
    pairs = raw.TakeDataset(raw.TensorDataset([1], [[]]), 1, [tf.int32] * 2, [[], []])
    windows = raw.WindowDataset(pairs, 2, 1, 1, False, [tf.variant] * 2, [[], []])
    with pytest.raises(tf.errors.InvalidArgumentError, match="1 components, but 2"):
        raw.DatasetToSingleElement(windows, [tf.variant] * 2, [[], []])


def test_no_predictions_may_have_any_number_of_classes():
    assert raw.InTopKV2(hollow(0, 2**63 - 1), hollow(0, dtype=tf.int32), 4).shape == [0]


def test_crops_stay_inside_an_image_whose_last_pixel_is_no_float():
    width = 2**24 + 4
    image = np.zeros([1, 2, width, 1], np.uint8)
    image[0, 0, -1], image[0, 1, 0] = 7, 9
    crop = tf.image.crop_and_resize(image, [[0.0, 1, 0, 1]], [0], [1, 1])
    assert crop.numpy().item() == 7


def test_tracing_refuses_more_axes_than_a_tensor_can_have():
    def widen(x):
        for _ in range(12):
            x = tf.linalg.tensor_diag(x)
        return raw.Sum(x, -1)

    with pytest.raises(ValueError, match="at most 254 axes"):
        tf.function(widen).get_concrete_function(tf.TensorSpec([1]))


def test_a_long_chain_of_variables_is_freed_on_a_small_stack():
    def chain():
        last = raw.VarHandleOp(tf.float32, [])
        for _ in range(10_000):
            handle = raw.VarHandleOp(tf.resource, [])
            raw.AssignVariableOp(handle, last)
            last = handle
        del last, handle
        freed.append(True)

    freed, usual = [], threading.stack_size(2**19)
    thread = threading.Thread(target=chain)
    thread.start()
    threading.stack_size(usual)
    thread.join()
    assert freed


def test_a_collection_that_is_held_many_times_is_added_once():
    depth, nest = 90, tf.constant(3.0)
    for _ in range(depth):
        nest = raw.OptionalFromValue([nest, nest])
    for result, expected in [(raw.AddN([nest, nest]), 6), (raw.ZerosLike(nest), 0)]:
        for level in reversed(range(depth)):
            dtype = tf.variant if level else tf.float32
            result = raw.OptionalGetValue(result, [dtype] * 2, [[], []])[level % 2]
        assert result.numpy() == expected


def test_a_long_list_costs_only_what_it_holds():
    half = raw.TensorListSetItem(raw.TensorListReserve(-1, 2**30 - 1, tf.float32), 9**9, hollow(0))
    whole = raw.TensorListConcatLists(half, half, tf.float32)
    assert raw.TensorListStack(whole, -1, tf.float32).shape == [2**31 - 2, 0]
    assert raw.TensorListGetItem(whole, 2**30 - 1 + 9**9, -1, tf.float32).shape == [0]


@pytest.mark.parametrize("dtype", [np.float32, "S2"])
def test_the_gaps_of_a_list_stack_as_zeros(dtype):
    places, expected = [1, 2, 9, 64, 600], np.zeros([1400, 2], dtype)
    expected[places] = expected[np.add(places, 700)] = rows = (
        np.arange(1, 11).reshape(5, 2).astype(dtype)
    )
    rows = tf.constant(rows)
    half = raw.TensorListScatterV2(rows, places, -1, 700)
    whole = raw.TensorListConcatLists(half, half, rows.dtype)
    np.testing.assert_array_equal(raw.TensorListStack(whole, -1, rows.dtype), expected)


def test_the_integer_sums_of_fractional_pooling_wrap_around():
    image = np.int64([2**63 - 1, 5, 0, 0]).reshape(1, 2, 2, 1)
    pooled = raw.FractionalAvgPool(image, [1.0, 2.0, 2.0, 1.0])[0]
    assert pooled.numpy().item() == (4 - 2**63) // 4


def test_validate_shape_compares_with_the_present_value():
    variable = tf.Variable([1.0], shape=[None])
    raw.AssignVariableOp(variable.handle, [2.0], validate_shape=True)
    with pytest.raises(tf.errors.InvalidArgumentError, match="validate_shape"):
        raw.AssignVariableOp(variable.handle, [3.0, 4.0], validate_shape=True)
    assert variable.numpy().tolist() == [2]


def test_the_gradient_of_pooling_with_argmax_checks_its_window():
    images, ones = tf.zeros([1, 4, 4, 1]), [1] * 4
    with pytest.raises(tf.errors.InvalidArgumentError, match="pooled shape"):
        raw.MaxPoolGradWithArgmax(
            images, images, tf.cast(images, tf.int64), [1, 2, 2, 1], ones, "VALID"
        )


def test_explicit_paddings_need_explicit_padding():
    volume = tf.zeros([1] * 5)
    with pytest.raises(tf.errors.InvalidArgumentError, match="explicit_paddings"):
        raw.Conv(volume, volume, [1] * 5, "VALID", explicit_paddings=[0] * 10)
