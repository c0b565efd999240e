"""A graph and its session, through the C API alone."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

import tensorflow as tf
from tensorflow.python.plugins.c_api import Buffer, Pointer, call, library

_POINTER_RESULTS = """TF_NewGraph TF_NewSessionOptions TF_NewSession TF_LoadSessionFromSavedModel
TF_NewImportGraphDefOptions TF_GraphOperationByName TF_AllocateTensor TF_TensorData
TF_StringGetDataPointer"""
_STRING_BYTES = 24

api = library()
for _name in _POINTER_RESULTS.split():
    getattr(api, _name).restype = Pointer
api.TF_Dim.restype = api.TF_StringGetSize.restype = ctypes.c_int64


class Output(ctypes.Structure):
    """A `TF_Output`."""

    _fields_ = (("operation", Pointer), ("index", ctypes.c_int))


def _array(kind: Any, items: Sequence[Any]) -> Any:
    return (kind * len(items))(*items)


def _to_tensor(value: Any) -> Any:
    """A string tensor views the bytes objects of `value`."""
    array = np.asarray(value, object if isinstance(value, bytes) else None, order="C")
    dtype, is_text = tf.as_dtype(array.dtype).as_datatype_enum, array.dtype == object
    size = array.size * _STRING_BYTES if is_text else array.nbytes
    dims = _array(ctypes.c_int64, array.shape)
    tensor = api.TF_AllocateTensor(dtype, dims, array.ndim, ctypes.c_size_t(size))
    data = api.TF_TensorData(tensor)
    if not is_text:
        ctypes.memmove(data, array.ctypes.data, size)
    for i, text in enumerate(array.flat if is_text else ()):
        api.TF_StringAssignView(Pointer(data.value + i * _STRING_BYTES), text, len(text))
    return tensor


def _from_tensor(tensor: Any) -> Any:
    dtype, data = tf.as_dtype(api.TF_TensorType(tensor)), api.TF_TensorData(tensor)
    shape = [api.TF_Dim(tensor, axis) for axis in range(api.TF_NumDims(tensor))]
    size = api.TF_TensorByteSize(tensor)
    if dtype != tf.string:
        return np.frombuffer(ctypes.string_at(data, size), dtype.as_numpy_dtype).reshape(shape)
    places = [Pointer(data.value + offset) for offset in range(0, size, _STRING_BYTES)]
    texts = [
        ctypes.string_at(api.TF_StringGetDataPointer(place), api.TF_StringGetSize(place))
        for place in places
    ]
    return np.array(texts, object).reshape(shape)


class Session:
    """Holds a serialized GraphDef, or else the SavedModel in a folder."""

    def __init__(self, source: Any, tags: Sequence[bytes] = (b"serve",), allow_io: bool = False):
        self._session, self._graph = None, api.TF_NewGraph()
        options = api.TF_NewSessionOptions()
        api.TF_SessionOptionsAllowModelIO(options, allow_io)
        if isinstance(source, bytes):
            buffer = Buffer(ctypes.cast(ctypes.c_char_p(source), ctypes.c_void_p), len(source))
            importing = api.TF_NewImportGraphDefOptions()
            call("TF_GraphImportGraphDef", self._graph, ctypes.byref(buffer), importing)
            self._session = call("TF_NewSession", self._graph, options)
            return
        from tensorflow.core.protobuf.meta_graph_pb2 import MetaGraphDef

        buffer = Buffer()
        arguments = os.fsencode(source), _array(ctypes.c_char_p, tags), len(tags), self._graph
        self._session = call(
            "TF_LoadSessionFromSavedModel", options, None, *arguments, ctypes.byref(buffer)
        )
        meta_graph = MetaGraphDef.FromString(ctypes.string_at(buffer.data, buffer.length))
        self.signatures = meta_graph.signature_def

    def __del__(self) -> None:
        call("TF_DeleteSession", self._session)
        api.TF_DeleteGraph(self._graph)

    def _outputs(self, tensors: Sequence[str | Output]) -> Any:
        def find(tensor: str) -> Output:
            name, _, index = tensor.partition(":")
            return Output(api.TF_GraphOperationByName(self._graph, name.encode()), int(index or 0))

        return _array(Output, [find(each) if isinstance(each, str) else each for each in tensors])

    def run(self, fetches: Sequence[str | Output], feeds: Mapping[str, Any]) -> list[Any]:
        """Returns the fetches as arrays."""
        values = _array(Pointer, [_to_tensor(value) for value in feeds.values()])
        results = (Pointer * len(fetches))()
        inputs = self._outputs(list(feeds)), values, len(feeds)
        outputs = self._outputs(fetches), results, len(fetches)
        call("TF_SessionRun", self._session, None, *inputs, *outputs, None, 0, None)
        return [_from_tensor(result) for result in results]

    def serve(self, key: str = "serving_default", /, **inputs: Any) -> dict[str, Any]:
        """Runs a signature of the SavedModel."""
        signature = self.signatures[key]
        feeds = {signature.inputs[name].name: value for name, value in inputs.items()}
        results = self.run([info.name for info in signature.outputs.values()], feeds)
        return dict(zip(signature.outputs, results))

    def gradient(self, ys: Sequence[str], x: str, seeds: Sequence[str] | None = None) -> Output:
        """Adds the gradient of `ys`."""
        result, status = Output(), api.TF_NewStatus()
        given = self._outputs(ys), len(ys), self._outputs([x]), 1, seeds and self._outputs(seeds)
        api.TF_AddGradients(self._graph, *given, status, ctypes.byref(result))
        assert not api.TF_GetCode(status), api.TF_Message(status)
        return result
