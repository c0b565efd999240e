import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.testing.op_table import Case, table_test
from tensorflow.python.testing.recorded import recorded_test

test_recorded = recorded_test(__file__, "image")

ANCHORS = np.float32([[[0, 0, 10, 10, 1, 0, 11, 10, 20, 20, 30, 60, 0, 0, 1, 1]]])
DELTAS = np.float32([[[[0] * 8 + [0.5, 0, np.log(2), 0] + [0] * 4]]])
test_proposals = table_test([
    Case(
        tf.image.generate_bounding_box_proposals,
        [np.float32([[[1, 0, 11, 10], [20, 20, 40, 50], [0] * 4]]), np.float32([[0.8, 0.5, 0]])],
        np.float32([[[[0.7, 0.8, 0.5, 0.9]]]]), DELTAS, np.float32([[50, 50, 1, 0, 0]]), ANCHORS,
        options={"min_size": 2, "post_nms_topn": 3},
        gradients=0,
    ),
])  # fmt: skip


def test_sampled_crops_meet_their_demands_and_vary():
    @tf.function
    def sample():
        return tf.image.sample_distorted_bounding_box(
            [40, 60, 3], [[[0.5, 0.5, 1, 1]]], 7, 0.5, [0.5, 1], [0.2, 0.6]
        )

    crops = {
        (*begin.numpy()[:2], *size.numpy()[:2]) for begin, size, _ in (sample() for _ in range(50))
    }
    assert len(crops) > 40
    for y, x, height, width in crops:
        assert y + height <= 40 and x + width <= 60 and 0.2 <= height * width / 2400 <= 0.6
        assert 0.47 <= width / height <= 1.03
        assert (y + height - max(y, 20)) * (x + width - max(x, 30)) >= 300


@pytest.mark.parametrize("dtype", [tf.float16, tf.bfloat16])
def test_white_stays_white_in_half_precision(dtype):
    white = tf.image.convert_image_dtype(tf.constant([65535], tf.uint16), dtype)
    assert (float(white[0]), int(tf.image.convert_image_dtype(white, tf.uint8)[0])) == (1, 255)
