"""Rows for `tf.data`. A call is one pass over a pipeline, read by a Python loop."""

from __future__ import annotations

import atexit
import dataclasses
import os
import shutil
import tempfile
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ..contenders import RILLFLOW, UPSTREAM
from ..figures import Figures
from ..row import Mode, Script, Steady, Work
from ..targets import Lead, Status, Verdict
from .arrays import normal

_SMALL_ROWS = 10_000
_RECORDS = 10_000
_IMAGES = 64


def small_rows(tf: Any) -> Any:
    """Rows of 16 floats and a label, through map, shuffle, batch and prefetch."""
    (features,) = normal((_SMALL_ROWS, 16))
    dataset = tf.data.Dataset.from_tensor_slices((features, np.arange(_SMALL_ROWS) % 10))
    dataset = dataset.map(lambda x, y: (x * 2 + 1, y)).shuffle(1000, 1, False)
    return dataset.batch(32).prefetch(tf.data.AUTOTUNE)


def parsed_records(tf: Any) -> Any:
    """A TFRecord file of examples with three features, parsed one by one and then batched."""
    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder)
    path = os.path.join(folder, "examples.tfrecord")
    with tf.io.TFRecordWriter(path) as writer:
        for index, row in enumerate(*normal((_RECORDS, 32))):
            example = tf.train.Example()
            example.features.feature["x"].float_list.value.extend(row)
            example.features.feature["y"].int64_list.value.append(index % 10)
            example.features.feature["name"].bytes_list.value.append(b"example %d" % index)
            writer.write(example.SerializeToString())
    spec = {
        "x": tf.io.FixedLenFeature([32], tf.float32),
        "y": tf.io.FixedLenFeature([], tf.int64),
        "name": tf.io.FixedLenFeature([], tf.string),
    }

    def parse(record: Any) -> Any:
        features = tf.io.parse_single_example(record, spec)
        return features["x"], features["y"], features["name"]

    dataset = tf.data.TFRecordDataset(path).map(parse, tf.data.AUTOTUNE)
    return dataset.batch(128).prefetch(tf.data.AUTOTUNE)


def resized_photos(tf: Any) -> Any:
    """500x375 JPEGs, decoded and resized to 224x224."""
    rows, columns, channels = np.indices((375, 500, 3))
    scene = 128 + 80 * np.sin(rows / 23 + channels) * np.cos(columns / 31)
    pixels = np.clip(scene + 8 * normal(scene.shape)[0], 0, 255).astype(np.uint8)
    photos = tf.data.Dataset.from_tensors(tf.io.encode_jpeg(pixels, quality=90)).repeat(_IMAGES)

    def decode(photo: Any) -> Any:
        return (tf.image.resize(tf.io.decode_jpeg(photo, channels=3), [224, 224]),)

    return photos.map(decode, tf.data.AUTOTUNE).batch(16).prefetch(tf.data.AUTOTUNE)


def _last_batch(dataset: Any) -> Any:
    for batch in dataset:
        last = batch[0]
    return last


def _pass_over(name: str, build: Callable[[Any], Any], lead: float, **options: Any) -> Steady:
    def implementation(tf: Any, mode: Mode) -> Work:
        return _last_batch, build(tf)

    return Steady(
        name=name,
        inputs=list,
        code={"tensorflow": implementation},
        eager=True,
        peers=[UPSTREAM],
        targets=[Lead(lead, (UPSTREAM,), "TensorFlow")],
        **options,
    )


@dataclasses.dataclass(frozen=True)
class NoMoreMemory:
    """Rillflow's peak is at most `factor` times its peak in the earlier `row`."""

    factor: float
    row: str

    def __str__(self) -> str:
        return f"at most {self.factor:g}x the memory of {self.row}"

    def judge(self, figures: Figures, earlier: Mapping[str, Figures]) -> Verdict:
        """Unproven if that row was not measured."""
        baseline = earlier.get(self.row, {}).get(RILLFLOW)
        if baseline is None or baseline.error:
            return Verdict(Status.UNPROVEN)
        ratio = figures[RILLFLOW].peak_bytes / baseline.peak_bytes
        return Verdict(Status.MET if ratio <= self.factor else Status.MISSED, f"{ratio:.2f}x")


_STREAM = """
import tempfile, tensorflow as tf
with tempfile.TemporaryDirectory() as folder:
    records = tf.data.Dataset.from_tensors(bytes(range(250)) * 4).repeat({count})
    tf.data.experimental.TFRecordWriter(folder + "/records").write(records)
    rows = tf.data.TFRecordDataset(folder + "/records").map(lambda r: tf.io.decode_raw(r, tf.uint8))
    result = sum(len(batch) for batch in rows.shuffle(1000).batch(64).prefetch(4))
"""


def _stream(name: str, megabytes: int, **options: Any) -> Script:
    code = {"tensorflow": _STREAM.format(count=1000 * megabytes)}
    title = f"write and stream {megabytes} MB of records"
    return Script(name=name, title=title, code=code, peers=[], **options)


ROWS = (
    _pass_over(
        "data_rows", small_rows, 30, title="10,000 small rows: map, shuffle, batch, prefetch"
    ),
    _pass_over("data_records", parsed_records, 2, title="parse and batch 10,000 TFRecords"),
    _pass_over("data_jpeg", resized_photos, 1, title="decode and resize 64 JPEGs", tolerance=0.02),
    _stream("data_stream", 20),
    _stream("data_stream_tenfold", 200, targets=[NoMoreMemory(1.05, "data_stream")]),
)
