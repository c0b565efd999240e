import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

import tensorflow as tf
from tensorflow.python.testing.recorded import recorded_test

test_recorded = recorded_test(__file__, "codecs")

PICTURE = Image.fromarray(np.random.default_rng(0).integers(0, 256, (37, 21, 3), np.uint8))
FORMATS = ["JPEG", "PNG", "GIF", "BMP", "WEBP"]


def saved(picture, kind, **options):
    picture.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


@pytest.mark.parametrize("channels", [1, 3, 4])
@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB"])
@pytest.mark.parametrize("kind", ["PNG", "GIF", "BMP"])
def test_lossless_files_read_as_pillow_reads_them(kind, mode, channels):
    file = saved(PICTURE.convert(mode), kind)
    wanted = Image.open(io.BytesIO(file)).convert({1: "L", 3: "RGB", 4: "RGBA"}[channels])
    found = tf.io.decode_image(file, channels, expand_animations=False)
    np.testing.assert_allclose(found, np.atleast_3d(wanted).astype(int), atol=int(channels == 1))


def test_gif_frames_that_hold_only_their_changes():
    frames = [np.array(PICTURE.quantize(16).convert("RGB")) for _ in range(3)]
    frames[1][3:9, 2:5], frames[2][20:, 10:] = frames[0][0, 0], frames[0][1, 1]
    first, *rest = map(Image.fromarray, frames)
    file = saved(first, "GIF", save_all=True, append_images=rest, optimize=True)
    np.testing.assert_array_equal(tf.io.decode_gif(file), frames)
    with pytest.raises(tf.errors.InvalidArgumentError, match="3 frames"):
        tf.io.decode_png(file)


@pytest.mark.parametrize("kind", FORMATS)
def test_damaged_files_raise_or_decode(kind, monkeypatch):
    monkeypatch.setenv("RILLFLOW_MAX_IMAGE_BYTES", "1000000")
    file, random = saved(PICTURE, kind), np.random.default_rng(1)
    for size in range(0, len(file) - 4, 13):
        with pytest.raises(tf.errors.InvalidArgumentError):
            tf.io.decode_image(file[:size])
    for _ in range(300):
        changed = np.frombuffer(file, np.uint8).copy()
        changed[random.integers(0, random.choice([40, len(file)]), 2)] = random.integers(0, 256, 2)
        try:
            assert tf.io.decode_image(changed.tobytes(), 3).shape[-1] == 3
        except tf.errors.InvalidArgumentError as error:
            assert error.message.startswith("DecodeImage: ")


def test_a_size_that_lies_is_refused():
    file = bytearray(saved(PICTURE, "PNG"))
    file[16:24] = struct.pack(">II", 900_000, 900_000)
    file[29:33] = struct.pack(">I", zlib.crc32(file[12:29]))
    with pytest.raises(tf.errors.InvalidArgumentError, match="900000.*RILLFLOW_MAX_IMAGE_BYTES"):
        tf.io.decode_png(bytes(file))


@pytest.mark.parametrize("kind", FORMATS)
def test_the_limit_can_be_changed(kind, monkeypatch):
    monkeypatch.setenv("RILLFLOW_MAX_IMAGE_BYTES", str(37 * 21 * 3 - 1))
    with pytest.raises(tf.errors.InvalidArgumentError, match="limit"):
        tf.io.decode_image(saved(PICTURE, kind))
    monkeypatch.setenv("RILLFLOW_MAX_IMAGE_BYTES", str(37 * 21 * 3))
    assert tf.io.decode_image(saved(PICTURE, kind)).shape[-3:] == [37, 21, 3]


def test_a_truncated_jpeg_can_be_recovered():
    file = saved(PICTURE.resize((21, 160)), "JPEG", quality=95)
    found = tf.io.decode_jpeg(file[:-300], try_recover_truncated=True, acceptable_fraction=0.5)
    np.testing.assert_array_equal(found[:80], tf.io.decode_jpeg(file)[:80])
    np.testing.assert_array_equal(found[-1], found[-2])


@pytest.mark.parametrize("window", [[3, 17, 9, 4], [16, 0, 4, 16], [36, 5, 1, 1]])
def test_cropping_while_decoding_changes_no_pixel(window):
    file, (y, x, height, width) = saved(PICTURE, "JPEG"), window
    wanted = tf.io.decode_jpeg(file)[y : y + height, x : x + width]
    np.testing.assert_array_equal(tf.io.decode_and_crop_jpeg(file, window), wanted)


def test_bmp_pixels_cannot_start_inside_the_header():
    file = bytearray(saved(PICTURE, "BMP"))
    file[10:14] = struct.pack("<I", 22)
    with pytest.raises(tf.errors.InvalidArgumentError, match="inside the header"):
        tf.io.decode_bmp(bytes(file))


def test_compressed_text_in_a_png_is_passed_over():
    text = PngImagePlugin.PngInfo()
    text.add_text("plain", "a" * 1000, zip=True)
    text.add_itxt("international", "a" * 1000, zip=True)
    file = saved(PICTURE, "PNG", pnginfo=text)
    np.testing.assert_array_equal(tf.io.decode_png(file), np.array(PICTURE))
