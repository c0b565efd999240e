"""Input past a documented limit is refused by a process that has little memory to spare."""

import gzip
import io
import os
import struct
import zlib

import pytest
from PIL import Image

import tensorflow as tf
from tensorflow.python.testing import new_process

SPARE_MEMORY = 128 << 20
# Lines and streams do not announce their sizes, so they are read up to the limit.
LOWERED = {
    "RILLFLOW_MAX_RECORD_BYTES": str(1 << 24),
    "RILLFLOW_MAX_DECOMPRESSED_BYTES": str(1 << 24),
}
Invalid, DataLoss = tf.errors.InvalidArgumentError, tf.errors.DataLossError


def written(contents, size=None):
    """Zeros follow up to `size`, and take no room on the disk."""
    with open("input", "wb") as file:
        file.write(contents)
        file.truncate(size)
    return "input"


def first(dataset):
    return next(iter(dataset))


def picture(kind, **options):
    Image.new("RGB", (8, 8)).save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def patched(file, at, layout, *numbers):
    file = bytearray(file)
    struct.pack_into(layout, file, at, *numbers)
    return bytes(file)


def long_record():
    with tf.io.TFRecordWriter("input") as writer:
        writer.write(bytes(int(LOWERED["RILLFLOW_MAX_RECORD_BYTES"]) + 1))
    first(tf.data.TFRecordDataset("input"))


def gzip_bomb():
    return gzip.compress(b"a" * (1 << 20)) * 4096


def png(width, height):
    file = patched(picture("PNG"), 16, ">II", width, height)
    tf.io.decode_png(patched(file, 29, ">I", zlib.crc32(file[12:29])))


def large_jpeg():
    file = picture("JPEG", progressive=True)
    tf.io.decode_jpeg(patched(file, file.index(b"\xff\xc2") + 5, ">HH", 65000, 65000))


def many_scans():
    file = picture("JPEG", progressive=True)
    tf.io.decode_jpeg(file[:-2] + file[file.rindex(b"\xff\xda") : -2] * 2000 + file[-2:])


def many_frames():
    file = patched(picture("GIF"), 6, "<HH", 4000, 4000)
    tf.io.decode_gif(file[:-1] + file[file.index(b",\0\0\0\0") : -1] * 1000 + file[-1:])


def large_webp():
    # After the signature of a lossless picture come its sizes less one, in 14 bits each.
    tf.io.decode_image(patched(picture("WEBP", lossless=True), 21, "<I", (1 << 28) - 1))


def long_wav():
    tf.audio.decode_wav(patched(tf.audio.encode_wav([[0.0]], 8000).numpy(), 40, "<I", 2**31 - 2))


def nested_groups():
    tf.io.parse_single_example(b"\x1b" * 10**6, {"x": tf.io.VarLenFeature(tf.int64)})


def many_axes():
    proto = tf.make_tensor_proto(1.0)
    for _ in range(10**5):
        proto.tensor_shape.dim.add(size=1)
    tf.io.parse_tensor(proto.SerializeToString(), tf.float32)


def long_pipeline():
    dataset = tf.data.Dataset.range(1)
    while True:
        dataset = dataset.skip(0)


def nested_calls(levels, calls):
    graph = tf.compat.v1.GraphDef(versions={"producer": 1000})
    graph.node.add(name="y", op="f0")
    for level in range(levels):
        function = graph.library.function.add(signature={"name": f"f{level}"})
        for call in range(calls if level + 1 < levels else 0):
            function.node_def.add(name=f"call{call}", op=f"f{level + 1}")
    with tf.Graph().as_default():
        tf.import_graph_def(graph)


def csv(contents, size=None):
    first(tf.data.experimental.CsvDataset(written(contents, size), [""], select_cols=[0]))


RECORD, IMAGE = "RILLFLOW_MAX_RECORD_BYTES", "RILLFLOW_MAX_IMAGE_BYTES"
CASES = {
    "record": (long_record, DataLoss, RECORD),
    "line": (lambda: first(tf.data.TextLineDataset(written(b"abcd", 1 << 34))), DataLoss, RECORD),
    "gzip line": (
        lambda: first(tf.data.TextLineDataset(written(gzip_bomb()), "GZIP")),
        DataLoss,
        RECORD,
    ),
    "open quote": (lambda: csv(b'"abcd', 1 << 34), DataLoss, RECORD),
    "fields": (lambda: csv(b"," * 10**7), DataLoss, "at most 1048576 fields"),
    "compressed": (
        lambda: tf.io.decode_compressed(gzip_bomb(), "GZIP"),
        tf.errors.ResourceExhaustedError,
        "RILLFLOW_MAX_DECOMPRESSED_BYTES",
    ),
    "png": (lambda: png(10**5, 10**5), Invalid, IMAGE),
    "png width": (lambda: png(1 << 27, 1), Invalid, "pixels wide"),
    "jpeg": (large_jpeg, Invalid, IMAGE),
    "jpeg scans": (many_scans, Invalid, "over 1000 scans"),
    "gif frames": (many_frames, Invalid, IMAGE),
    "webp": (large_webp, Invalid, IMAGE),
    "bmp": (
        lambda: tf.io.decode_bmp(patched(picture("BMP"), 18, "<ii", 10**5, 10**5)),
        Invalid,
        "BMP|IMAGE",
    ),
    "wav": (long_wav, Invalid, "WAV"),
    "example": (nested_groups, Invalid, "Example"),
    "axes": (many_axes, Invalid, "254"),
    "stages": (long_pipeline, Invalid, "at most 4000 stages"),
    "levels of calls": (lambda: nested_calls(20_000, 1), ValueError, "levels of calls"),
    "inlined nodes": (lambda: nested_calls(60, 2), ValueError, "come to more than"),
}


def refuse(name, folder):
    os.chdir(folder)
    os.environ.update(LOWERED)
    new_process.limit_memory(SPARE_MEMORY)
    read, error, message = CASES[name]
    with pytest.raises(error, match=message):
        read()
    print("refused")


@pytest.mark.parametrize("name", CASES)
def test_input_past_a_limit(name, tmp_path):
    assert new_process.run(refuse, name, str(tmp_path)) == "refused\n"
