"""`saved_model_cli run`. Its arguments are data: it evaluates no code and loads no pickle."""

from __future__ import annotations

import ast
import io
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from tensorflow.python.files import gfile
from tensorflow.python.framework.conversion import convert_to_tensor
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.text import as_bytes
from tensorflow.python.older_models.model import Model
from tensorflow.python.saved_model import folder
from tensorflow.python.saved_model.options import LoadOptions
from tensorflow.python.saved_model_cli import choices


def _assignments(text: str) -> Iterator[tuple[str, str]]:
    for item in filter(str.strip, text.split(";")):
        key, equals, value = item.partition("=")
        if not equals:
            raise ValueError(f"An input is written as key=value, not as {item!r}.")
        yield key.strip(), value.strip()


def _from_file(source: str) -> Any:
    match = re.fullmatch(r"(.+)\[([^][/]+)\]", source)
    path, name = (match[1], match[2]) if match else (source, None)
    loaded = np.load(io.BytesIO(folder.read_bytes(path)), allow_pickle=False)
    if isinstance(loaded, np.ndarray):
        return loaded
    if name not in loaded.files and (name is not None or len(loaded.files) != 1):
        raise ValueError(f"Choose one of the arrays {loaded.files}, as in {path}[name].")
    return loaded[name or loaded.files[0]]


def _literal(text: str) -> Any:
    try:
        return ast.literal_eval(text)
    except (SyntaxError, ValueError):
        raise ValueError(f"{text!r} is not a Python literal. Pass it in a .npy file.") from None


def _example(features: Any) -> bytes:
    from tensorflow.core.example.example_pb2 import Example

    example = Example()
    if not isinstance(features, dict) or not all(isinstance(x, list) for x in features.values()):
        raise ValueError(f"An example is a dictionary of lists, not {features!r}.")
    for name, values in features.items():
        feature = example.features.feature[name]
        if any(isinstance(value, (str, bytes)) for value in values):
            feature.bytes_list.value.extend(map(as_bytes, values))
        elif any(isinstance(value, float) for value in values):
            feature.float_list.value.extend(values)
        elif values:
            feature.int64_list.value.extend(values)
    return example.SerializeToString()


def _inputs(arguments: Any) -> dict[str, Any]:
    values = {key: _from_file(source) for key, source in _assignments(arguments.inputs)}
    values |= {key: _literal(text) for key, text in _assignments(arguments.input_exprs)}
    for key, text in _assignments(arguments.input_examples):
        values[key] = [_example(features) for features in _literal(text)]
    return values


def _save(directory: str, key: str, result: Any, overwrite: bool) -> None:
    # The key comes from the model, which must not choose where a file goes.
    path = gfile.join(directory, key.replace("/", "_") + ".npy")
    if not overwrite and gfile.exists(path):
        raise FileExistsError(f"{path} exists. Add --overwrite to replace it.")
    if not isinstance(result, Tensor):
        raise ValueError(f"The output {key!r} is not a dense tensor, and cannot be saved as .npy.")
    contents = io.BytesIO()
    np.save(contents, result.numpy())
    folder.write_bytes(path, contents.getvalue())
    print(f"Output {key} is saved to {path}")


def run(arguments: Any) -> None:
    """Loads one graph of the model, as a server would, and calls a signature of it."""
    meta_graph = choices.meta_graph_of(folder.read_saved_model(arguments.dir), arguments.tag_set)
    signature, values = (
        choices.signature_of(meta_graph, arguments.signature_def),
        _inputs(arguments),
    )
    model = Model(arguments.dir, meta_graph, LoadOptions(allow_io=arguments.allow_io)._confines())
    function = model.signature(signature)
    specs = dict(zip(function._pattern.names, function._pattern.values))
    if not specs.keys() - function._defaults <= values.keys() <= specs.keys():
        raise ValueError(
            f"The signature takes the inputs {sorted(specs)}, but got {sorted(values)}."
        )
    for key, value in values.items():
        dtype = specs[key].dtype
        values[key] = convert_to_tensor(np.asarray(value, dtype.as_numpy_dtype), dtype)
    model.restore()
    model.initialize()
    for key, result in function(**values).items():
        print(f"Result for output key {key}:")
        print(result.numpy() if isinstance(result, Tensor) else result)
        if arguments.outdir:
            _save(arguments.outdir, key, result, arguments.overwrite)
