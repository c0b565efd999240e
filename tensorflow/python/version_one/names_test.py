import numpy as np
import pytest

import tensorflow as tf
import tensorflow.compat.v1 as v1

MATRIX = np.float32([[1, 2], [3, 4]])
IMAGE = MATRIX.reshape(1, 2, 2, 1)


@pytest.mark.parametrize(
    ("compute", "expected"),
    [
        (lambda: v1.log(MATRIX), np.log(MATRIX)),
        (lambda: v1.matrix_transpose(MATRIX), MATRIX.T),
        (lambda: v1.reduce_sum(MATRIX, reduction_indices=0, keep_dims=True), [[4, 6]]),
        (lambda: v1.argmax(MATRIX, 1, "named"), [1, 1]),
        (lambda: v1.gather(MATRIX, [1], None, "named", 1), [[2], [4]]),
        (lambda: v1.where([True, False], MATRIX, -MATRIX), [[1, 2], [-3, -4]]),
        (lambda: v1.cond(True, fn1=lambda: v1.to_float(1), fn2=lambda: 0), 1),
        (lambda: v1.py_func(np.negative, [MATRIX], tf.float32), -MATRIX),
        (lambda: v1.nn.dropout(MATRIX, 1.0), MATRIX),
        (lambda: v1.nn.relu(-MATRIX), 0 * MATRIX),
        (lambda: v1.nn.max_pool(value=IMAGE, ksize=2, strides=1, padding="VALID"), [[[[4]]]]),
        (lambda: v1.nn.conv2d(IMAGE, filter=IMAGE[0, ..., None], strides=1, padding="VALID"), 30),
        (lambda: v1.nn.softmax_cross_entropy_with_logits([1.0, 0], [0.0, 0]), np.log(2)),
        (lambda: v1.nn.fused_batch_norm(IMAGE, [1.0], [0.0])[1], [2.5]),
    ],
)
def test_values(compute, expected):
    np.testing.assert_allclose(compute(), expected, rtol=1e-6)


def test_mistakes():
    with pytest.raises(ValueError, match="two values for `axis`"):
        v1.squeeze(IMAGE, 0, squeeze_dims=3)
    for name in ("get_variable", "metrics"):
        with pytest.raises(AttributeError, match=f"tf.compat.v1.{name} is not part of Rillflow"):
            getattr(v1, name)


def test_logging(caplog):
    v1.logging.set_verbosity(v1.logging.ERROR)
    v1.logging.warn("hidden")
    v1.logging.set_verbosity(v1.logging.INFO)
    v1.logging.info("shown %d", 1)
    assert caplog.messages == ["shown 1"]
