"""Finds the names and dtypes of CSV columns from the first rows of the files."""

from __future__ import annotations

import itertools
import os
from collections.abc import Iterator, Sequence
from typing import Any

import tensorflow as tf
from tensorflow.python.data.base import as_paths
from tensorflow.python.data.readers import compression_input
from tensorflow.python.framework import dtypes, errors, raw
from tensorflow.python.framework.tensor import Tensor

_SEPARATORS = ";\t|,"
# How many rows are searched for signs of a title or of another separator.
_ROWS_FOR_LAYOUT = 8


class Sample:
    """The files that match a pattern. Their rows come from the reader that the dataset uses."""

    def __init__(
        self, pattern: Any, delimiter: str, has_quotes: bool, compression: Any, encoding: str
    ) -> None:
        patterns = raw.Reshape(as_paths(pattern), [-1]).numpy()
        self.paths = [path for each in patterns for path in raw.MatchingFiles(each).numpy()]
        if not self.paths:
            raise ValueError(f"No files match {pattern!r}.")
        self._delimiter, self._encoding = delimiter, encoding
        self._settings = compression_input(compression), delimiter, has_quotes

    def _rows(self, path: bytes, count: int | None) -> list[tuple[int, list[bytes]]]:
        """Each row's line and fields. A malformed one has no fields."""
        lines, sizes, fields = raw._SampleCsv(path, *self._settings, -1 if count is None else count)
        remaining = iter(fields.numpy())
        pairs = zip(lines.numpy().tolist(), sizes.numpy().tolist())
        return [(line, list(itertools.islice(remaining, size))) for line, size in pairs]

    def _header(self, path: bytes) -> list[str]:
        shown = os.fsdecode(path)
        rows = [fields for _, fields in self._rows(path, _ROWS_FOR_LAYOUT)]
        if not rows:
            raise ValueError(f"{shown} is empty, so it has no header.")
        if not rows[0]:
            raise ValueError(f"The header of {shown} has a stray quote. Is field_delim right?")
        try:
            names = [name.decode(self._encoding) for name in rows[0]]
        except UnicodeDecodeError as error:
            raise ValueError(
                f"The header of {shown} is not {self._encoding}: pass its `encoding`."
            ) from error
        self._check_layout(shown, names, rows[1:])
        return names

    def _check_layout(self, path: str, names: list[str], rows: list[list[bytes]]) -> None:
        if sum(map(bool, names)) > 1 or not any(names[:1]):
            return
        for separator in _SEPARATORS.replace(self._delimiter, ""):
            if (
                separator in names[0]
                and all(separator.encode() in b"".join(row) for row in rows if row)
                and not names[0].lower().startswith("sep=")
            ):
                raise ValueError(
                    f"The fields of {path} seem to have another separator: try "
                    f"field_delim={separator!r}."
                )
        if names[0].lower().startswith("sep=") or any(sum(map(bool, row)) > 1 for row in rows[:3]):
            raise ValueError(
                f"{path} seems to start with a title, {names[0]!r:.60}: remove the lines above "
                "the header."
            )

    def column_names(self) -> list[str]:
        """Returns the header, which all the files must share."""
        first, *others = map(self._header, self.paths)
        for path, names in zip(self.paths[1:], others):
            if names != first:
                raise ValueError(f"{os.fsdecode(path)} has the columns {names}, not {first}.")
        return first

    def _records(self, width: int, header: bool, count: Any, is_lenient: bool) -> Iterator[Any]:
        for path in self.paths:
            for line, fields in self._rows(path, None if count is None else count + header)[
                header:
            ]:
                if len(fields) == width:
                    yield fields
                elif fields and not is_lenient:
                    raise ValueError(
                        f"{os.fsdecode(path)}, line {line}: the row has {len(fields)} fields, but "
                        f"there are {width} columns."
                    )

    def columns(
        self, width: int, header: bool, count: int | None, is_lenient: bool
    ) -> list[Sequence[bytes]]:
        """Returns the fields of the first `count` records, by column."""
        rows = itertools.islice(self._records(width, bool(header), count, is_lenient), count)
        return list(zip(*rows)) or [()] * width

    def default_for(self, fields: Sequence[bytes], na_value: str) -> Tensor:
        """Returns zero of the narrowest dtype that holds all the fields, or else ""."""
        texts = [field for field in fields if field not in (b"", na_value.encode())]
        for dtype in (dtypes.int32, dtypes.int64, dtypes.float32, dtypes.float64) if texts else ():
            try:
                numbers = raw.StringToNumber(texts, dtype)
            except errors.InvalidArgumentError:
                continue
            if dtype != dtypes.float32 or not tf.reduce_any(tf.math.is_inf(numbers)):
                return tf.zeros([1], dtype)
        return tf.constant([""])
