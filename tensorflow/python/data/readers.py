"""The datasets that read records from files."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tensorflow.python.data import elements
from tensorflow.python.data.base import as_paths, build, int64
from tensorflow.python.data.dataset import Dataset
from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tensor_spec import TensorSpec

_RECORD = TensorSpec([], dtypes.string)


def _read_each(filenames: Any, read: Callable[[Tensor], Dataset], parallel_reads: Any) -> Dataset:
    """`read` takes one or more paths."""
    if not isinstance(filenames, Dataset):
        paths = as_paths(filenames)
        if paths.ndim not in (0, 1) or parallel_reads is not None:
            paths = raw.Reshape(paths, [-1])
        if parallel_reads is None:
            dataset = read(paths)
            dataset._files = paths, read
            return dataset
        filenames = Dataset.from_tensor_slices(paths)
    specs = elements.leaves(filenames.element_spec)
    if len(specs) != 1 or not _RECORD.is_compatible_with(specs[0]):
        raise TypeError(f"`filenames` must hold string scalars, not {filenames.element_spec}.")
    if parallel_reads is None:
        return filenames.flat_map(read)
    return filenames.interleave(read, parallel_reads, 1, parallel_reads)


def compression_input(compression_type: Any) -> Tensor:
    """Converts the name of a compression, which is "" for None."""
    return convert_to_tensor("" if compression_type is None else compression_type, dtypes.string)


class _CompressedRecords(Dataset):
    _OP: str

    def __init__(
        self,
        filenames: Any,
        compression_type: Any = None,
        buffer_size: Any = None,
        num_parallel_reads: Any = None,
        name: str | None = None,
    ) -> None:
        def read(paths: Tensor) -> Dataset:
            settings = compression_input(compression_type), int64(buffer_size, 0)
            return build(self._OP, _RECORD, paths, *settings, name=name)

        self._become(_read_each(filenames, read, num_parallel_reads))


class TFRecordDataset(_CompressedRecords):
    """The records of TFRecord files, which may be compressed with "GZIP" or "ZLIB".

    With `num_parallel_reads`, that many files are read at once, and their records alternate.
    """

    _OP = "TFRecordDataset"
    _kind = "TFRecordDatasetV2"


class TextLineDataset(_CompressedRecords):
    """The lines of text files, without their endings or a byte-order mark."""

    _OP = "TextLineDataset"
    _kind = "TextLineDatasetV2"


class FixedLengthRecordDataset(Dataset):
    """The pieces of `record_bytes` bytes between each file's header and its footer."""

    _kind = "FixedLengthRecordDatasetV2"

    def __init__(
        self,
        filenames: Any,
        record_bytes: Any,
        header_bytes: Any = None,
        footer_bytes: Any = None,
        buffer_size: Any = None,
        compression_type: Any = None,
        num_parallel_reads: Any = None,
        name: str | None = None,
    ) -> None:
        def read(paths: Tensor) -> Dataset:
            sizes = [int64(n, 0) for n in (header_bytes, record_bytes, footer_bytes, buffer_size)]
            inputs = paths, *sizes, compression_input(compression_type)
            return build("FixedLengthRecordDatasetV2", _RECORD, *inputs, name=name)

        self._become(_read_each(filenames, read, num_parallel_reads))
