"""`tf.Tensor`, and its subclass that holds data."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from typing import Any, NoReturn, TypeAlias

import numpy as np

from tensorflow.python.bindings import _core
from tensorflow.python.framework import dtypes
from tensorflow.python.framework.operators import Operand, Reference

# Whatever `tf.convert_to_tensor` takes.
TensorLike: TypeAlias = Any

_DLPACK_CUDA = 2
_DLPACK_CPU = (1, 0)


class Tensor(_core.TensorBase, Operand):
    """An immutable array of elements of one dtype."""

    __slots__ = ()

    def set_shape(self, shape: Any) -> None:
        """Adds to what is statically known of the shape. A conflict is a ValueError."""
        _core.refine_shape(self, shape)

    def eval(self, feed_dict: Any = None, session: Any = None) -> Any:
        """Computes a symbolic tensor in a session. An eager tensor has `numpy` instead."""
        raise NotImplementedError("An eager tensor has no eval(). Use numpy() to get its data.")

    def ref(self) -> Reference:
        """Returns a key for this tensor, for use in sets and dicts."""
        return Reference(self, self._id)

    def __tf_tensor__(self, dtype: Any = None, name: str | None = None) -> Tensor:
        return _core.convert(self, dtype, None, name)

    def __tf_tracing_type__(self, context: Any) -> Any:
        from tensorflow.python.framework.tensor_spec import TensorSpec

        return TensorSpec(self.shape, self.dtype)

    def __copy__(self) -> Tensor:
        return self

    def __deepcopy__(self, memo: Any) -> Tensor:
        return self


class EagerTensor(Tensor):
    """A tensor whose data has been computed."""

    __slots__ = ()

    def numpy(self) -> Any:
        """Returns a copy of the data as a NumPy array, or a scalar if the rank is 0."""
        return self._numpy_copy()

    @property
    def backing_device(self) -> str:
        """The name of the device whose memory holds the data."""
        return self.device

    def cpu(self) -> Tensor:
        """Returns this tensor on the first CPU."""
        from tensorflow.python.devices.placement import device
        from tensorflow.python.framework import raw

        with device("CPU:0"):
            return raw.Identity(self)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self._numpy_view(), dtype=dtype, copy=copy)

    def __dlpack__(
        self,
        *,
        stream: Any = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        home = self.__dlpack_device__()
        target = home if dl_device is None else tuple(dl_device)
        if target == _DLPACK_CPU and stream is not None:
            raise BufferError("A tensor is exported to the CPU with no stream.")
        if target == _DLPACK_CPU != home and copy is not False:
            return np.asarray(self.numpy()).__dlpack__()
        if target != home:
            raise BufferError(f"A tensor on {self.device} cannot be lent to the device {target}.")
        # The GPU's work on the data is finished first, so every stream may read it.
        return _core.to_dlpack(self, max_version is not None and max_version[0] >= 1, bool(copy))

    def __dlpack_device__(self) -> tuple[int, int]:
        device = _core.find_device(self.device)
        is_gpu = device is not None and device.type == "GPU"
        return (_DLPACK_CUDA, _core.gpu_ordinal(device)) if is_gpu else _DLPACK_CPU

    def __bool__(self) -> bool:
        return bool(self._numpy_view())

    def __int__(self) -> int:
        return int(self._numpy_view())

    def __float__(self) -> float:
        return float(self._numpy_view())

    def __complex__(self) -> complex:
        return complex(self._numpy_view())

    def __index__(self) -> int:
        return operator.index(self._numpy_view())

    def __len__(self) -> int:
        if not self.ndim:
            raise TypeError("Scalar tensor has no `len()`")
        return self._dims[0]

    def __iter__(self) -> Iterator[Tensor]:
        if not self.ndim:
            raise TypeError("Cannot iterate over a scalar tensor.")
        return map(self.__getitem__, range(self._dims[0]))

    def __reversed__(self) -> Iterator[Tensor]:
        return map(self.__getitem__, reversed(range(len(self))))

    def __reduce__(self) -> tuple[Any, ...]:
        from tensorflow.python.framework.conversion import convert_to_tensor

        return convert_to_tensor, (self._numpy_view(), self.dtype)

    def _text(self, as_repr: bool) -> str:
        """The elements, as `repr` or `str` shows them."""
        if (summary := _core.summarize_payload(self)) is not None:
            return summary.decode(errors="replace")
        if not self.dtype.is_numpy_compatible:
            return f"<{_core.describe_object(self)}>"
        data = self._numpy_view()[()]
        text = repr(data if self.ndim else self._numpy_view().item()) if as_repr else str(data)
        return "\n" + text if "\n" in text else text

    def _labelled_text(self) -> str:
        is_array = self.dtype.is_numpy_compatible and _core.summarize_payload(self) is None
        return f"{'numpy' if is_array else 'value'}={self._text(True)}"

    def __repr__(self) -> str:
        return f"<tf.Tensor: shape={self.shape}, dtype={self.dtype.name}, {self._labelled_text()}>"

    def __str__(self) -> str:
        return f"tf.Tensor({self._text(False)}, shape={self.shape}, dtype={self.dtype.name})"

    def __format__(self, format_spec: str) -> str:
        if self.dtype in (dtypes.resource, dtypes.variant):
            return format(str(self), format_spec)
        return format(self._numpy_view()[()], format_spec)

    def _graph_only(self) -> NoReturn:
        raise AttributeError("An eager tensor has no name, op or graph: only symbolic tensors do.")

    name = op = graph = value_index = property(_graph_only)
