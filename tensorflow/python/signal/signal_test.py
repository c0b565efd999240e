import io

import numpy as np
import pytest
import scipy.fft
import scipy.io.wavfile

import tensorflow as tf
from tensorflow.python.testing.op_table import Case, floats, table_test
from tensorflow.python.testing.recorded import recorded_test

test_recorded = recorded_test(__file__, "signal")


def waves(*shape):
    return floats(*shape, dtype=np.complex64)


def row(function, reference, x, *arguments):
    dtype = "complex64" if function.__name__.startswith("rfft") else None
    return Case(function, reference, x, *arguments, dtype=dtype, tolerance=1e-4)


f, s = np.fft, tf.signal
test_transforms = table_test([
    row(s.fft, f.fft, waves(2, 6)),
    row(s.ifft, f.ifft, waves(7)),
    row(s.fft2d, f.fft2, waves(2, 3, 2)),
    row(s.ifft2d, f.ifft2, waves(3, 4)),
    row(s.fft3d, f.fftn, waves(2, 3, 2)),
    row(s.ifft3d, f.ifftn, waves(2, 1, 3)),
    row(s.fft, f.fft, waves(0, 4)),
    row(s.rfft, f.rfft, floats(2, 6)),
    row(s.rfft, lambda x, n: f.rfft(x, *n), floats(2, 4), [7]),
    row(s.rfft2d, f.rfft2, floats(3, 5), [4, 2]),
    row(s.rfft3d, f.rfftn, floats(2, 2, 3)),
    row(s.irfft, f.irfft, waves(2, 4)),
    row(s.irfft, lambda x, n: f.irfft(x, *n), waves(2, 4), [5]),
    row(s.irfft2d, f.irfft2, waves(3, 2), [2, 6]),
    row(s.irfft3d, f.irfftn, waves(2, 2, 3)),
    row(s.fftnd, f.fftn, waves(2, 3, 2), [3, 2], [0, -2], "ortho"),
    row(s.ifftnd, f.ifftn, waves(2, 3), None, None, "forward"),
    row(s.rfftnd, f.rfftn, floats(4, 3), [2, 4], [1, 0]),
    row(s.irfftnd, f.irfftn, waves(3, 2), None, [1, 0]),
    row(tf.fftnd, f.fftn, waves(2, 3), [4], [0]),
    row(tf.ifftnd, f.ifftn, waves(2, 3), [2], [1]),
    Case(tf.rfftnd, f.rfftn, floats(5, 2), [5], [0], dtype='complex64', gradients=0),
    Case(tf.irfftnd, f.irfftn, waves(3, 2), [5], [0], gradients=0),
    *(
        row(s.dct, scipy.fft.dct, floats(2, 5), kind, n, -1, norm)
        for kind in (1, 2, 3, 4)
        for n, norm in [(None, None), (6, "ortho" if kind > 1 else None)]
    ),
])  # fmt: skip


@pytest.mark.parametrize("length", [1, 2, 11, 60, 61 * 4, 67, 1024, 4099, 2 * 4099, 30000, 1 << 15])
@pytest.mark.parametrize("lines", [1, 19])
def test_lengths_of_every_kind(length, lines):
    x = floats(lines, length, dtype=np.complex128)
    tolerance = {"rtol": 0, "atol": 1e-12 * length**0.5}
    np.testing.assert_allclose(s.fft(tf.constant(x)), f.fft(x), **tolerance)
    np.testing.assert_allclose(s.ifftnd(tf.constant(x.T), axes=[0]), f.ifft(x).T, **tolerance)
    np.testing.assert_allclose(s.rfft(tf.constant(x.real)), f.rfft(x.real), **tolerance)
    np.testing.assert_allclose(s.irfft(tf.constant(x), [length]), f.irfft(x, length), **tolerance)
    np.testing.assert_allclose(s.ifft(s.fft(x.astype(np.complex64))), x, atol=5e-6)


def test_a_nan_stays_in_its_own_line():
    x = floats(3, 8)
    x[1, 2] = np.nan
    np.testing.assert_allclose(s.rfft(x).numpy()[::2], f.rfft(x[::2]), atol=1e-5)


@pytest.mark.parametrize("dtype", ["uint8", "int16", "int32", "float32"])
def test_wav_files_of_each_width(dtype):
    audio = np.array([[0.5, -1], [0, 0.25], [-0.125, 0.75]])
    scale, zero = {"uint8": (128, 128), "float32": (1, 0), "int16": (2**15, 0)}.get(
        dtype, (2**31, 0)
    )
    scipy.io.wavfile.write(file := io.BytesIO(), 8000, (audio * scale + zero).astype(dtype))
    decoded = tf.audio.decode_wav(file.getvalue())
    assert (decoded.audio.numpy().tolist(), decoded.sample_rate) == (audio.tolist(), 8000)
    for size in range(len(file.getvalue())):
        with pytest.raises(tf.errors.InvalidArgumentError, match="WAV"):
            tf.audio.decode_wav(file.getvalue()[:size])
