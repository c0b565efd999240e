"""The files of a saved model."""

from __future__ import annotations

import contextlib
import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import Any

from tensorflow.python.files import gfile, staging
from tensorflow.python.files.open_file import GFile
from tensorflow.python.files.paths import Path, to_text
from tensorflow.python.framework.errors import (
    DataLossError,
    FailedPreconditionError,
    PermissionDeniedError,
)
from tensorflow.python.saved_model import constants

_STAGING_NAME = "saved_model"
_MODEL_FILES = (constants.SAVED_MODEL_FILENAME_PB, constants.SAVED_MODEL_FILENAME_PBTXT)
# For each of a model's folders, the pattern of the files that only an earlier save leaves there.
_OWN_FILES = {
    constants.ASSETS_DIRECTORY: "",
    constants.DEBUG_DIRECTORY: re.escape(constants.DEBUG_INFO_FILENAME_PB),
    constants.VARIABLES_DIRECTORY: r"variables\.(index|data-\d+-of-\d+)",
}


def _is_link(path: str) -> bool:
    return os.path.islink(path.removeprefix("file://"))


def _carry_over(old: str, new: str, names: Iterable[str], links: dict[str, str]) -> None:
    """Copies the entries that `new` lacks. Links are only noted, since a draft lies elsewhere."""
    for name in names:
        source, target = gfile.join(old, name), gfile.join(new, name)
        if gfile.exists(target):
            continue
        gfile.makedirs(new)
        if _is_link(source):
            path = source.removeprefix("file://")
            links[path] = os.readlink(path)
        elif gfile.isdir(source):
            gfile.makedirs(target)
            _carry_over(source, target, gfile.listdir(source), links)
        else:
            gfile.copy(source, target)


def _keep_other_files(old: str, new: str, own: str, links: dict[str, str]) -> bool:
    """Returns whether the folder `old` must give way to the draft's, which then has its files."""
    if not gfile.isdir(old):
        if gfile.exists(old) and gfile.isdir(new):
            raise FailedPreconditionError(None, None, f"{old} is a file, where a folder must go.")
        return False
    names = gfile.listdir(old)
    others = [name for name in names if not re.fullmatch(own, name)]
    if others == names and not (gfile.isdir(new) and gfile.listdir(new)):
        if gfile.isdir(new):
            gfile.rmtree(new)
        return False
    if not _is_link(old):  # What a link leads to is not removed with it.
        _carry_over(old, new, others, links)
    return True


@contextlib.contextmanager
def replacing(export_dir: str) -> Iterator[str]:
    """Yields a draft folder, which then replaces the model in `export_dir`. Other files stay."""
    obsolete = [constants.SAVED_MODEL_FILENAME_PBTXT]
    links: dict[str, str] = {}
    with staging.replacing(export_dir, _STAGING_NAME, obsolete) as draft:
        yield draft
        for name, own in _OWN_FILES.items():
            if _keep_other_files(gfile.join(export_dir, name), gfile.join(draft, name), own, links):
                obsolete.append(name)
    for path, destination in links.items():
        os.symlink(destination, path)


def variables_prefix(export_dir: str) -> str:
    """Returns the prefix of the model's checkpoint."""
    return gfile.join(export_dir, constants.VARIABLES_DIRECTORY, constants.VARIABLES_FILENAME)


def find_file(export_dir: Path, names: Iterable[str] = _MODEL_FILES) -> str | None:
    """Returns the path of the first that exists, after finishing a save that was cut short."""
    if not gfile.isdir(export_dir):
        return None
    staging.recover(export_dir, _STAGING_NAME)
    paths = (gfile.join(to_text(export_dir), name) for name in names)
    return next(filter(gfile.exists, paths), None)


def contains_saved_model(export_dir: Path) -> bool:
    """Returns whether the folder has a model's main file, which it does not read."""
    return find_file(export_dir) is not None


def read_bytes(path: str) -> bytes:
    """Returns the contents of a file."""
    with GFile(path, "rb") as file:
        return file.read()


def write_bytes(path: str, contents: bytes) -> None:
    """Writes a file of a draft."""
    gfile.makedirs(posixpath.dirname(path))
    with GFile(path, "wb") as file:
        file.write(contents)


def read_message(path: str, message: Any) -> Any:
    """Fills `message` from a binary or text file, and returns it."""
    from google.protobuf.message import DecodeError

    contents = read_bytes(path)
    try:
        if not path.endswith(".pbtxt"):
            message.ParseFromString(contents)
            return message
        from google.protobuf import text_format

        try:
            return text_format.Parse(contents.decode(), message, allow_unknown_field=True)
        except (text_format.ParseError, UnicodeDecodeError) as error:
            raise DecodeError(error) from None
    except DecodeError as error:
        raise DataLossError(None, None, f"Cannot parse the file {path}: {error}") from None


def read_saved_model(export_dir: Path) -> Any:
    """Returns the model's `SavedModel` message."""
    from tensorflow.core.protobuf import saved_model_pb2

    path = find_file(export_dir)
    if path is None:
        raise OSError(
            f"SavedModel file does not exist at: {to_text(export_dir)}/"
            f"{{{constants.SAVED_MODEL_FILENAME_PBTXT}|{constants.SAVED_MODEL_FILENAME_PB}}}"
        )
    model = read_message(path, saved_model_pb2.SavedModel())
    if not model.meta_graphs:
        raise DataLossError(None, None, f"The file {path} holds no graph.")
    return model


def _is_inside(folder: str, path: str) -> bool:
    folder, path = folder.removeprefix("file://"), path.removeprefix("file://")
    resolve = posixpath.normpath if "://" in folder else os.path.realpath
    return resolve(path).startswith(resolve(folder).rstrip("/") + "/")


def asset_path(export_dir: str, filename: str, confines: bool) -> str:
    """Returns where an asset is. If the model is confined, that must be in its folder."""
    path = gfile.join(export_dir, constants.ASSETS_DIRECTORY, filename)
    if confines and not _is_inside(export_dir, path):
        raise PermissionDeniedError(
            None,
            None,
            f"The asset {filename!r} lies outside the model's folder, {export_dir}. If you trust "
            "the model, load it with tf.saved_model.LoadOptions(allow_io=True), or set the "
            "environment variable RILLFLOW_ALLOW_MODEL_IO=1.",
        )
    return path
