"""The one folder that ops may read and write, and the bounds on memory and on waiting."""

from __future__ import annotations

import os
import re
import resource
import shutil
from pathlib import Path
from typing import Any

import numpy as np

import tensorflow as tf
from tensorflow.python.bindings import _core
from tensorflow.python.testing.bad_calls.arguments import Call, Data, each_item
from tensorflow.python.testing.new_process import limit_memory

# The only strings, besides those of valid calls, for ops that do I/O. None has a slash.
NAMES = (b"text", b"table", b"records", b"checkpoint", b"checkpoint.index", b"saved", b"new", b"*")
NAMES += (b"", b"[", b",", b"a\0b", b"x" * 300, b"GZIP", b"ZLIB", b"4 0,2", b"2 -", b"9 8,9:-")

_PATH_ARGUMENT = re.compile(r"filenames?|path|pattern|logdir|vocab_file|\w*prefix(es)?")
_MOST_MEMORY = 768 << 20
_MOST_FILE_SIZE = 16 << 20


class Sandbox:
    """Sample files in `root`, and a copy of them for ops to spoil."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._samples, self._folder = root / "samples", root / "files"
        self._samples.mkdir()
        self._folder.mkdir()
        (self._samples / "text").write_text("a,1\nb,2\nc,3\n")
        (self._samples / "table").write_text('1,2\n"3",\n5,6\n')
        with tf.io.TFRecordWriter(str(self._samples / "records")) as writer:
            writer.write(b"first")
            writer.write(b"second")
        tf.raw_ops.SaveV2(str(self._samples / "checkpoint"), ["a"], [""], [np.arange(4)])
        tf.data.Dataset.range(4).save(str(self._samples / "saved"))

    def enter(self) -> None:
        """Moves this process into the folder, and limits what it may add to its memory."""
        os.chdir(self._folder)
        limit_memory(_MOST_MEMORY)
        resource.setrlimit(resource.RLIMIT_FSIZE, (_MOST_FILE_SIZE, _MOST_FILE_SIZE))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        _core.set_num_threads(2)

    def restore(self) -> None:
        """Undoes what ops have done to the files."""
        for path in self._folder.iterdir():
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        shutil.copytree(self._samples, self._folder, dirs_exist_ok=True)


def confined(op_name: str, call: Call) -> Call:
    """Returns a call of an op that does I/O with its paths in the current folder."""
    paths = {name: value for name, value in call.items() if _PATH_ARGUMENT.fullmatch(name)}
    # To most ops, an empty name is the start of a path, which would then begin at the root.
    empty = b"" if op_name == "CacheDatasetV2" or "vocab_file" in paths else b"./"

    def inside(item: Any) -> Any:
        if type(item) is Data and item.dtype is tf.string:
            return Data(tf.string, item.shape, np.array(list(map(inside, item.elements)), object))
        return (b"./" + item if item else empty) if type(item) is bytes else item

    return call | each_item(paths, inside)
