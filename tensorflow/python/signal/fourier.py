"""Discrete Fourier transforms."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor, get_static_value
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.ops.shape_ops import rank, shape

_COMPLEX_OF = {dtypes.float32: dtypes.complex64, dtypes.float64: dtypes.complex128}


def _as_complex(value: TensorLike) -> Tensor:
    return convert_to_tensor(value, dtype_hint=dtypes.complex64)


def fft(input: TensorLike, name: str | None = None) -> Tensor:
    """Returns the Fourier transform of complex numbers over the last axis."""
    return raw.FFT(_as_complex(input), name=name)


def fft2d(input: TensorLike, name: str | None = None) -> Tensor:
    """Returns the Fourier transform of complex numbers over the last two axes."""
    return raw.FFT2D(_as_complex(input), name=name)


def fft3d(input: TensorLike, name: str | None = None) -> Tensor:
    """Returns the Fourier transform of complex numbers over the last three axes."""
    return raw.FFT3D(_as_complex(input), name=name)


def ifft(input: TensorLike, name: str | None = None) -> Tensor:
    """Undoes `fft`."""
    return raw.IFFT(_as_complex(input), name=name)


def ifft2d(input: TensorLike, name: str | None = None) -> Tensor:
    """Undoes `fft2d`."""
    return raw.IFFT2D(_as_complex(input), name=name)


def ifft3d(input: TensorLike, name: str | None = None) -> Tensor:
    """Undoes `fft3d`."""
    return raw.IFFT3D(_as_complex(input), name=name)


def _real_input(value: TensorLike, is_inverse: bool) -> tuple[Tensor, dict[str, Any]]:
    """The input of a real transform, and the attribute that gives the result's dtype."""
    x = convert_to_tensor(value, dtype_hint=dtypes.complex64 if is_inverse else dtypes.float32)
    allowed = list(_COMPLEX_OF.values() if is_inverse else _COMPLEX_OF)
    if x.dtype not in allowed:
        raise ValueError(
            f"The input must be {allowed[0].name} or {allowed[1].name}, not {x.dtype}."
        )
    return x, {"Treal": x.dtype.real_dtype} if is_inverse else {"Tcomplex": _COMPLEX_OF[x.dtype]}


def _with_last(vector: Tensor, last: Tensor) -> Tensor:
    return raw.ConcatV2([vector[:-1], last], 0)


def _signal_lengths(sizes: Tensor) -> Tensor:
    """The lengths of the even signal whose spectrum has these sizes."""
    return _with_last(sizes, raw.Maximum(2 * (sizes[-1:] - 1), 0))


def _padded(x: Tensor, lengths: Tensor, count: int) -> Tensor:
    """The ops of a saved graph may only cut their input, so a short one is padded first."""
    known, sizes = get_static_value(lengths), x.shape[-count:]
    if known is not None and sizes.is_fully_defined() and all(known <= sizes.as_list()):
        return x
    after = raw.Maximum(lengths - shape(x)[-count:], 0)
    return raw.Pad(x, raw.Pad(after[:, None], [[rank(x) - count, 0], [1, 0]]))


def _real_transform(
    op: Any, count: int, is_inverse: bool, value: TensorLike, fft_length: Any, name: str | None
) -> Tensor:
    x, attributes = _real_input(value, is_inverse)
    x.shape.with_rank_at_least(count)
    if fft_length is None:
        sizes = x.shape[-count:]
        lengths = convert_to_tensor(sizes) if sizes.is_fully_defined() else shape(x)[-count:]
        return op(x, _signal_lengths(lengths) if is_inverse else lengths, name=name, **attributes)
    lengths = convert_to_tensor(fft_length, dtypes.int32)
    if lengths.shape.is_compatible_with([count]):
        x = _padded(x, _with_last(lengths, lengths[-1:] // 2 + 1) if is_inverse else lengths, count)
    return op(x, lengths, name=name, **attributes)


def rfft(input_tensor: TensorLike, fft_length: Any = None, name: str | None = None) -> Tensor:
    """Returns the first n // 2 + 1 bins of a real signal, cut or padded to `fft_length` [n]."""
    return _real_transform(raw.RFFT, 1, False, input_tensor, fft_length, name)


def rfft2d(input_tensor: TensorLike, fft_length: Any = None, name: str | None = None) -> Tensor:
    """As `rfft`, over the last two axes. Only the last is halved."""
    return _real_transform(raw.RFFT2D, 2, False, input_tensor, fft_length, name)


def rfft3d(input_tensor: TensorLike, fft_length: Any = None, name: str | None = None) -> Tensor:
    """As `rfft`, over the last three axes. Only the last is halved."""
    return _real_transform(raw.RFFT3D, 3, False, input_tensor, fft_length, name)


def irfft(input_tensor: TensorLike, fft_length: Any = None, name: str | None = None) -> Tensor:
    """Undoes `rfft`. Without `fft_length`, the signal's length is taken to be even."""
    return _real_transform(raw.IRFFT, 1, True, input_tensor, fft_length, name)


def irfft2d(input_tensor: TensorLike, fft_length: Any = None, name: str | None = None) -> Tensor:
    """Undoes `rfft2d`."""
    return _real_transform(raw.IRFFT2D, 2, True, input_tensor, fft_length, name)


def irfft3d(input_tensor: TensorLike, fft_length: Any = None, name: str | None = None) -> Tensor:
    """Undoes `rfft3d`."""
    return _real_transform(raw.IRFFT3D, 3, True, input_tensor, fft_length, name)


def _any_axes(
    op: str, value: TensorLike, fft_length: Any, axes: Any, norm: str | None, name: str | None
) -> Tensor:
    powers = {None: 0, "backward": 0, "ortho": 0.5, "forward": 1}
    if norm not in powers:
        raise ValueError(f"norm must be 'backward', 'ortho' or 'forward', but is {norm!r}.")
    is_inverse = op.startswith("I")
    x, attributes = _real_input(value, is_inverse) if "R" in op else (_as_complex(value), {})
    if axes is None:
        axes = raw.Range(-(rank(x) if fft_length is None else raw.Size(fft_length)), 0, 1)
    if fft_length is None:
        fft_length = raw.GatherV2(shape(x), raw.FloorMod(axes, raw.Maximum(rank(x), 1)), 0)
        if op == "IRFFTND":
            fft_length = _signal_lengths(fft_length)
    result = getattr(raw, op)(x, fft_length, axes, name=name, **attributes)
    if not powers[norm]:
        return result
    count = raw.Prod(raw.Cast(fft_length, dtypes.float64), 0)
    return result * raw.Cast(count ** (powers[norm] if is_inverse else -powers[norm]), result.dtype)


def fftnd(
    input_tensor: TensorLike,
    fft_length: Any = None,
    axes: Any = None,
    norm: str | None = None,
    name: str | None = None,
) -> Tensor:
    """Returns the Fourier transform over `axes`, each cut or padded to its `fft_length`.

    `norm` says which direction divides by the length: "backward", "forward", or both by its root
    for "ortho".
    """
    return _any_axes("FFTND", input_tensor, fft_length, axes, norm, name)


def ifftnd(
    input_tensor: TensorLike,
    fft_length: Any = None,
    axes: Any = None,
    norm: str | None = None,
    name: str | None = None,
) -> Tensor:
    """Undoes `fftnd`."""
    return _any_axes("IFFTND", input_tensor, fft_length, axes, norm, name)


def rfftnd(
    input_tensor: TensorLike,
    fft_length: Any = None,
    axes: Any = None,
    norm: str | None = None,
    name: str | None = None,
) -> Tensor:
    """As `fftnd` for a real signal. The last of `axes` is halved."""
    return _any_axes("RFFTND", input_tensor, fft_length, axes, norm, name)


def irfftnd(
    input_tensor: TensorLike,
    fft_length: Any = None,
    axes: Any = None,
    norm: str | None = None,
    name: str | None = None,
) -> Tensor:
    """Undoes `rfftnd`."""
    return _any_axes("IRFFTND", input_tensor, fft_length, axes, norm, name)


def _shift(x: TensorLike, axes: Any, sign: int, name: str | None) -> Tensor:
    x = convert_to_tensor(x)
    axes = raw.Range(0, rank(x), 1) if axes is None else raw.Reshape(axes, [-1])
    sizes = raw.GatherV2(shape(x), raw.FloorMod(axes, raw.Cast(rank(x), axes.dtype)), 0)
    return raw.Roll(x, sign * (sizes // 2), axes, name=name)


def fftshift(x: TensorLike, axes: Any = None, name: str | None = None) -> Tensor:
    """Rolls `axes` (by default all) so that the zero frequency is in the middle."""
    return _shift(x, axes, 1, name)


def ifftshift(x: TensorLike, axes: Any = None, name: str | None = None) -> Tensor:
    """Undoes `fftshift`."""
    return _shift(x, axes, -1, name)
