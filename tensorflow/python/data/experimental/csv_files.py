"""Datasets of the rows of CSV files."""

from __future__ import annotations

import collections
from collections.abc import Sequence
from typing import Any

import numpy as np

from tensorflow.python.data.base import AUTOTUNE, as_paths, build, int64
from tensorflow.python.data.dataset import Dataset
from tensorflow.python.data.experimental.csv_columns import Sample
from tensorflow.python.data.experimental.examples import in_epochs, with_label
from tensorflow.python.data.readers import compression_input
from tensorflow.python.framework import dtypes
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tensor_spec import TensorSpec


def _default(column: Any) -> Tensor:
    """A dtype stands for a column that has no default."""
    if isinstance(column, dtypes.DType):
        return convert_to_tensor([], column)
    return convert_to_tensor(column)


class CsvDataset(Dataset):
    """The rows of CSV files, each a tuple of scalars.

    `record_defaults` has an item for each column that is read: the value for a field that is empty
    or `na_value`, or a dtype if the field is required. Blank lines are left out.
    """

    _kind = "CsvDatasetV2"

    def __init__(
        self,
        filenames: Any,
        record_defaults: Sequence[Any],
        compression_type: Any = None,
        buffer_size: Any = None,
        header: Any = False,
        field_delim: Any = ",",
        use_quote_delim: Any = True,
        na_value: Any = "",
        select_cols: Any = None,
        exclude_cols: Any = None,
    ) -> None:
        defaults = [_default(column) for column in record_defaults]
        spec = tuple(TensorSpec([], default.dtype) for default in defaults)
        files = as_paths(filenames), compression_input(compression_type), int64(buffer_size, 0)
        syntax = header, field_delim, use_quote_delim, na_value
        chosen, dropped = (int64([] if c is None else c) for c in (select_cols, exclude_cols))
        self._become(build("CSVDatasetV2", spec, *files, *syntax, chosen, defaults, dropped))


def _column_numbers(wanted: Sequence[Any], names: Sequence[str]) -> list[int]:
    numbers = []
    for column in wanted:
        is_number = isinstance(column, (int, np.integer))
        if column not in (range(len(names)) if is_number else names):
            raise ValueError(f"`select_columns` has {column!r}, which is none of {list(names)}.")
        numbers.append(int(column) if is_number else names.index(column))
    if len(set(numbers)) < len(numbers):
        raise ValueError(f"`select_columns` names a column twice: {list(wanted)}.")
    return sorted(numbers)


def make_csv_dataset(
    file_pattern: Any,
    batch_size: Any,
    column_names: Sequence[str] | None = None,
    column_defaults: Sequence[Any] | None = None,
    label_name: str | None = None,
    select_columns: Sequence[Any] | None = None,
    field_delim: str = ",",
    use_quote_delim: bool = True,
    na_value: str = "",
    header: bool = True,
    num_epochs: int | None = None,
    shuffle: bool = True,
    shuffle_buffer_size: int = 10000,
    shuffle_seed: Any = None,
    prefetch_buffer_size: Any = None,
    num_parallel_reads: Any = None,
    sloppy: bool = False,
    num_rows_for_inference: int | None = 100,
    compression_type: str | None = None,
    ignore_errors: bool = False,
    encoding: str = "utf-8",
) -> Dataset:
    """Reads the matching CSV files into batches, each a dict from column names to vectors.

    The names come from the header and the dtypes from the first rows, unless they are given. With
    `label_name`, an element is the other columns and that one. By default the epochs never end.
    """
    syntax = field_delim, use_quote_delim
    sample = Sample(file_pattern, *syntax, compression_type, encoding)
    if column_names is None and not header:
        raise ValueError("A file without a header needs `column_names`.")
    names = sample.column_names() if column_names is None else list(column_names)
    if len(set(names)) < len(names):
        twice = [name for name, count in collections.Counter(names).items() if count > 1]
        raise ValueError(f"The column names must differ, but these repeat: {twice}.")
    numbers = None if select_columns is None else _column_numbers(select_columns, names)
    chosen = list(range(len(names))) if numbers is None else numbers
    if column_defaults is None:
        columns = sample.columns(len(names), header, num_rows_for_inference, ignore_errors)
        column_defaults = [sample.default_for(columns[number], na_value) for number in chosen]
    if len(column_defaults) != len(chosen):
        raise ValueError(f"There are {len(chosen)} columns, but {len(column_defaults)} defaults.")
    names = [names[number] for number in chosen]
    if label_name is not None and label_name not in names:
        raise ValueError(f"`label_name` is {label_name!r}, which is none of {names}.")
    defaults = [_default(column) for column in column_defaults]

    def read(path: Tensor) -> Dataset:
        rows = CsvDataset(
            path, defaults, compression_type, None, header, *syntax, na_value, numbers
        )
        return rows.ignore_errors() if ignore_errors else rows

    def by_name(*columns: Tensor) -> Any:
        features = collections.OrderedDict(zip(names, columns))
        return features if label_name is None else with_label(features, label_name)

    dataset = Dataset.from_tensor_slices(sample.paths)
    if shuffle:
        dataset = dataset.shuffle(len(sample.paths), shuffle_seed)
    if num_parallel_reads in (None, 1):
        dataset = dataset.flat_map(read)
    else:
        dataset = dataset.interleave(read, num_parallel_reads, 1, num_parallel_reads, not sloppy)
    dataset = in_epochs(dataset, num_epochs, shuffle, shuffle_buffer_size, shuffle_seed)
    dataset = dataset.batch(batch_size, drop_remainder=num_epochs is None).map(by_name)
    return dataset.prefetch(AUTOTUNE if prefetch_buffer_size is None else prefetch_buffer_size)
