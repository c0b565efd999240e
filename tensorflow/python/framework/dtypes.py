"""The element types of tensors."""

from __future__ import annotations

import builtins
import importlib
from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from tensorflow.python.framework.static_value import StaticValue

# By their numbers in the DataType enum of saved files, from 1: the name, the kind, and the bytes
# per element. Kinds are NumPy's letters, with "q" for quantized and "O" for opaque handles.
_DESCRIPTIONS = (
    ("float32", "f", 4),
    ("float64", "f", 8),
    ("int32", "i", 4),
    ("uint8", "u", 1),
    ("int16", "i", 2),
    ("int8", "i", 1),
    ("string", "S", 0),
    ("complex64", "c", 8),
    ("int64", "i", 8),
    ("bool", "b", 1),
    ("qint8", "q", 1),
    ("quint8", "q", 1),
    ("qint32", "q", 4),
    ("bfloat16", "f", 2),
    ("qint16", "q", 2),
    ("quint16", "q", 2),
    ("uint16", "u", 2),
    ("complex128", "c", 16),
    ("float16", "f", 2),
    ("resource", "O", 0),
    ("variant", "O", 0),
    ("uint32", "u", 4),
    ("uint64", "u", 8),
)


class DType(StaticValue):
    """The type of a tensor's elements. There is one instance for each type."""

    _type_enum: int
    as_datatype_enum: int
    name: str
    size: int
    is_bool: builtins.bool
    is_complex: builtins.bool
    is_floating: builtins.bool
    is_integer: builtins.bool
    is_numeric: builtins.bool
    is_numpy_compatible: builtins.bool
    is_quantized: builtins.bool
    is_unsigned: builtins.bool
    _is_ref_dtype = False

    def __new__(cls, type_enum: Any) -> DType:
        number = int(type_enum)
        if not 0 < number < len(BY_ENUM):
            raise TypeError(f"{number} is not the number of a TensorFlow DType.")
        return BY_ENUM[number]

    @classmethod
    def _create(cls, number: int, name: str, kind: str, size: int) -> Self:
        self = object.__new__(cls)
        self._type_enum = self.as_datatype_enum = number
        self.name = name
        self.size = size
        self.is_bool = kind == "b"
        self.is_complex = kind == "c"
        self.is_floating = kind == "f"
        self.is_integer = kind in "iu"
        self.is_numeric = kind in "iufcq"
        self.is_numpy_compatible = kind != "O"
        self.is_quantized = kind == "q"
        self.is_unsigned = kind == "u"
        return self

    @property
    def base_dtype(self) -> DType:
        """This type itself: there are no reference types."""
        return self

    @property
    def real_dtype(self) -> DType:
        """The type of a complex number's parts. Any other type is its own."""
        if self.is_complex:
            return float32 if self is complex64 else float64
        return self

    @property
    def as_numpy_dtype(self) -> Any:
        """The NumPy type that holds the same values."""
        try:
            return _TO_NUMPY[self._type_enum]
        except KeyError:
            if self is not bfloat16:
                raise KeyError(f"{self!r} has no NumPy equivalent.") from None
        import ml_dtypes

        return _TO_NUMPY.setdefault(self._type_enum, ml_dtypes.bfloat16)

    def _range(self, end: str) -> Any:
        if self.is_integer:
            return np.iinfo(self.as_numpy_dtype)
        if self is bfloat16:
            import ml_dtypes

            return ml_dtypes.finfo(self.as_numpy_dtype)
        if self.is_floating:
            return np.finfo(self.as_numpy_dtype)
        raise TypeError(f"Cannot find {end} value of {self}: it is not an integer or a float.")

    @property
    def min(self) -> Any:
        """The lowest finite value."""
        return self._range("minimum").min

    @property
    def max(self) -> Any:
        """The highest finite value."""
        return self._range("maximum").max

    @property
    def limits(self) -> tuple[Any, Any]:
        """The lowest and highest intensity of an image of this type."""
        if self.is_bool:
            return 0, True
        if self.is_floating:
            return 0, 1
        if self.is_integer:
            return 0, self.max
        raise ValueError(f"{self} has no intensity limits.")

    def is_compatible_with(self, other: Any) -> builtins.bool:
        """Whether `other` names this type."""
        return self is as_dtype(other)

    def is_subtype_of(self, other: Any) -> builtins.bool:
        """Whether `other` is this type: no dtype is more general than another."""
        return self == other

    def most_specific_common_supertype(self, types: Iterable[Any]) -> DType | None:
        """This type if all of `types` equal it, and otherwise None."""
        return self if all(self == other for other in types) else None

    @classmethod
    def experimental_type_proto(cls) -> Any:
        """Returns the class of the message that `experimental_as_proto` gives."""
        return importlib.import_module("tensorflow.core.framework.types_pb2").SerializedDType

    def experimental_as_proto(self) -> Any:
        """Returns this dtype as a `SerializedDType`."""
        return self.experimental_type_proto()(datatype=self._type_enum)

    @classmethod
    def experimental_from_proto(cls, proto: Any) -> DType:
        """Returns the dtype in a `SerializedDType`."""
        return DType(proto.datatype)

    def __eq__(self, other: object) -> builtins.bool:
        if type(other) is DType:
            return self is other
        return self is _find(other)

    def __hash__(self) -> int:
        return self._type_enum

    def __int__(self) -> int:
        return self._type_enum

    def __repr__(self) -> str:
        return f"tf.{self.name}"

    def __str__(self) -> str:
        return f"<dtype: {self.name!r}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return as_dtype, (self.name,)


_ALL = [DType._create(number, *row) for number, row in enumerate(_DESCRIPTIONS, 1)]
BY_ENUM: tuple[Any, ...] = (None, *_ALL)
_BY_NAME = {dtype.name: dtype for dtype in _ALL}

bool = _BY_NAME["bool"]
string = _BY_NAME["string"]
resource = _BY_NAME["resource"]
variant = _BY_NAME["variant"]
bfloat16 = _BY_NAME["bfloat16"]
float16 = half = _BY_NAME["float16"]
float32 = _BY_NAME["float32"]
float64 = double = _BY_NAME["float64"]
complex64 = _BY_NAME["complex64"]
complex128 = _BY_NAME["complex128"]
int8 = _BY_NAME["int8"]
int16 = _BY_NAME["int16"]
int32 = _BY_NAME["int32"]
int64 = _BY_NAME["int64"]
uint8 = _BY_NAME["uint8"]
uint16 = _BY_NAME["uint16"]
uint32 = _BY_NAME["uint32"]
uint64 = _BY_NAME["uint64"]
qint8 = _BY_NAME["qint8"]
qint16 = _BY_NAME["qint16"]
qint32 = _BY_NAME["qint32"]
quint8 = _BY_NAME["quint8"]
quint16 = _BY_NAME["quint16"]

QUANTIZED_DTYPES = frozenset(dtype for dtype in _ALL if dtype.is_quantized)


def _numpy_type(dtype: DType) -> Any:
    if dtype.is_quantized:
        return np.dtype([(dtype.name, dtype.name.removeprefix("q"))])
    return object if dtype is string else np.dtype(dtype.name).type


_TO_NUMPY = {
    dtype._type_enum: _numpy_type(dtype)
    for dtype in _ALL
    if dtype.is_numpy_compatible and dtype is not bfloat16
}

_BY_NAME |= {"half": half, "float": float32, "double": double}
_BY_CLASS: dict[type, DType] = {
    numpy_type: BY_ENUM[number]
    for number, numpy_type in _TO_NUMPY.items()
    if isinstance(numpy_type, type)
}
_BY_CLASS |= {float: float32, builtins.bool: bool, np.longlong: int64, np.ulonglong: uint64}
_BY_CLASS |= dict.fromkeys((np.object_, np.bytes_, np.str_), string)


def _from_class(cls: type) -> DType | None:
    # Going by the name spares the import of ml_dtypes.
    if cls.__name__ == "bfloat16" and issubclass(cls, np.generic):
        return bfloat16
    return _BY_CLASS.get(cls)


def _from_numpy(dtype: np.dtype[Any]) -> DType | None:
    if dtype.names:
        return next((found for found in QUANTIZED_DTYPES if found.as_numpy_dtype == dtype), None)
    return string if dtype.kind == "T" else _from_class(dtype.type)


def _find(value: Any) -> DType | None:
    if isinstance(value, str):
        return _BY_NAME.get(value)
    if isinstance(value, np.dtype):
        return _from_numpy(value)
    if isinstance(value, int):
        return BY_ENUM[value] if 0 < value < len(BY_ENUM) else None
    if isinstance(value, type) and (found := _from_class(value)) is not None:
        return found
    inner = getattr(value, "dtype", None)
    return _from_numpy(inner) if isinstance(inner, np.dtype) else None


def as_dtype(type_value: Any) -> DType:
    """Returns the `DType` for a dtype, a name, an enum number, or a NumPy type."""
    if type(type_value) is DType:
        return type_value
    found = _find(type_value)
    if found is None:
        raise TypeError(
            f"Cannot convert the argument `type_value`: {type_value!r} to a TensorFlow DType."
        )
    return found
