"""Writing and reading TFRecord files, one record at a time."""

from __future__ import annotations

from typing import Any, ClassVar, Self

from tensorflow.python.bindings import _core
from tensorflow.python.files.paths import Path, to_bytes
from tensorflow.python.framework import errors

# zlib's defaults, in the order in which the core takes them.
_ZLIB_DEFAULTS = {
    "compression_level": -1,
    "compression_method": 8,
    "window_bits": 15,
    "mem_level": 9,
    "compression_strategy": 0,
    "flush_mode": 0,
}


class TFRecordCompressionType:
    """The kinds of compression, as TensorFlow 1 numbered them."""

    NONE = 0
    ZLIB = 1
    GZIP = 2


class TFRecordOptions:
    """How a TFRecord file is compressed: "GZIP", "ZLIB" or not at all, and zlib's parameters.

    The buffer sizes would not change the file, and have no effect.
    """

    compression_type_map: ClassVar[dict[int, str]] = {1: "ZLIB", 2: "GZIP", 0: ""}

    def __init__(
        self,
        compression_type: str | int | None = None,
        flush_mode: int | None = None,
        input_buffer_size: int | None = None,
        output_buffer_size: int | None = None,
        window_bits: int | None = None,
        compression_level: int | None = None,
        compression_method: int | None = None,
        mem_level: int | None = None,
        compression_strategy: int | None = None,
    ) -> None:
        self.get_compression_type_string(compression_type)
        self.compression_type = compression_type
        self.flush_mode = flush_mode
        self.input_buffer_size = input_buffer_size
        self.output_buffer_size = output_buffer_size
        self.window_bits = window_bits
        self.compression_level = compression_level
        self.compression_method = compression_method
        self.mem_level = mem_level
        self.compression_strategy = compression_strategy

    @classmethod
    def get_compression_type_string(cls, options: Any) -> str:
        """Returns "GZIP", "ZLIB" or "" for options, for one of those names or for its number."""
        if isinstance(options, TFRecordOptions):
            options = options.compression_type
        name = cls.compression_type_map.get(options, options) if options else ""
        if name not in cls.compression_type_map.values():
            raise ValueError(f"The compression type must be 'GZIP', 'ZLIB' or '', not {options!r}.")
        return name


class TFRecordWriter:
    """Writes records to a new file. `options` is a `TFRecordOptions` or a compression type."""

    def __init__(self, path: Path, options: TFRecordOptions | str | None = None) -> None:
        numbers = [
            default if (given := getattr(options, name, None)) is None else given
            for name, default in _ZLIB_DEFAULTS.items()
        ]
        compression = TFRecordOptions.get_compression_type_string(options)
        self._writer = _core.files.RecordWriter(to_bytes(path), compression, numbers)

    def write(self, record: bytes | str) -> None:
        """Appends one record."""
        if not isinstance(record, (bytes, bytearray, str)):
            raise TypeError(f"A record is bytes or text, not {type(record).__name__}.")
        self._writer.write(bytes(record) if isinstance(record, bytearray) else record)

    def flush(self) -> None:
        """Lets readers see the records written so far."""
        self._writer.flush()

    def close(self) -> None:
        """Finishes the file."""
        self._writer.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class RecordIterator:
    """The records of a file. After the end or an error it tries again, as the file may grow."""

    def __init__(self, path: Path, compression: str) -> None:
        self._arguments = to_bytes(path), compression
        self._reader = _core.files.RecordReader(*self._arguments)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> bytes:
        start = self._reader.tell()
        try:
            record = self._reader.read()
        except errors.DataLossError:
            self._reader.seek(start)
            raise
        if record is None:
            raise StopIteration
        return record

    def reopen(self) -> None:
        """Opens the path anew and goes on from the same offset, for a file that was replaced."""
        offset = self._reader.tell()
        self._reader = _core.files.RecordReader(*self._arguments)
        self._reader.seek(offset)


def tf_record_iterator(path: Path, options: TFRecordOptions | str | None = None) -> RecordIterator:
    """Returns an iterator over the records of a file, as bytes."""
    return RecordIterator(path, TFRecordOptions.get_compression_type_string(options))
