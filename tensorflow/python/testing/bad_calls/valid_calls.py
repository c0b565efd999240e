"""A valid call of each op that the other tests give none of: ops of handles, functions or I/O."""

from __future__ import annotations

import fnmatch
from typing import Any

import numpy as np

import tensorflow as tf
from tensorflow.python.bindings import _core
from tensorflow.python.framework import raw
from tensorflow.python.testing.bad_calls.arguments import Body, Call, Data, Handle
from tensorflow.python.testing.bad_calls.handles import iterator_over

_ONE = np.int64(1)
_NUMBERS = Data.of(np.arange(4))
_ROWS = Data.of(np.arange(6, dtype=np.float32).reshape(3, 2))
_IMAGE = np.arange(8, dtype=np.float32).reshape(1, 2, 2, 2)
_DATASET = Handle("dataset", _NUMBERS)
_LIST = Handle("list", _ROWS)
_VARIABLE = Handle("variable", _ROWS)
_ITERATOR = Handle("iterator", _NUMBERS)
_NULL = Handle("null resource", _NUMBERS)
_SAVED_ITERATOR = raw._SaveIterator(iterator_over(_DATASET.value, [tf.int64]))
_CSV_DEFAULTS = [np.zeros(1, np.int64)] * 2
_ROWS_OUT = {"output_types": [tf.float32], "output_shapes": [None]}
_POOLING = {"padding": b"VALID", "orig_input": _IMAGE, "grad": _IMAGE, "orig_output": _IMAGE}


def _body(kind: str, count: int = 1) -> Body:
    return Body(kind, (tf.int64,) * count)


# Arguments for the ops whose names match. Later entries win, and an op takes those that it has.
# Any other input of a fixed dtype is 2, false or an empty string, and any other list is empty.
_ARGUMENTS: dict[str, dict[str, Any]] = {
    "*": {"output_types": [tf.int64], "output_shapes": [None], "Tout": [tf.int64]},
    # Variables.
    "*Var*Op VariableShape Resource* DisableCopyOnRead DestroyResourceOp": {
        **dict.fromkeys(("resource", "ref", "input"), _VARIABLE),
        "value": _ROWS,
        "dtype": tf.float32,
        "shape": (2,),
        "indices": [2, 0, 1],
        "updates": _ROWS,
        "begin": [0, 0],
        "end": [3, 2],
        "strides": [1, 1],
    },
    "Resource*Nd*": {"indices": [[2], [0], [1]]},
    "RngReadAndSkip StatefulRandomBinomial": {
        "resource": Handle("variable", _NUMBERS),
        "alg": 1,
        "algorithm": 1,
        "shape": [2],
        "counts": [3.0, 40.0],
        "probs": [0.5],
    },
    # Tables.
    "*Table*": {
        "key_dtype": tf.int64,
        "value_dtype": tf.int64,
        "Tkeys": tf.int64,
        "Tvalues": tf.int64,
        "empty_key": _ONE,
        "deleted_key": -_ONE,
        "initial_num_buckets": 4,
        "keys": _NUMBERS,
        "values": _NUMBERS,
        "default_value": _ONE,
        "table_handle": Handle("mutable table", _NUMBERS),
    },
    "InitializeTable*": {"table_handle": Handle("unset table", _NUMBERS)},
    "*FromTextFileV2": {"filename": "text", "key_index": -1, "value_index": 1, "delimiter": b","},
    # Lists and other variants.
    "TensorList*": {
        **dict.fromkeys(("input_handle", "input_a", "input_b"), _LIST),
        "element_dtype": tf.float32,
        "shape_type": tf.int32,
        "indices": [2, 0, 4],
        "item": [1.0, 2.0],
        "tensor": _ROWS,
        "input_handles": _LIST.reshaped((3,)),
    },
    "TensorListPushBack": {"tensor": [1.0, 2.0]},
    "TensorListGather": {"indices": [2, 0]},
    "TensorListGather TensorListGetItem *PopBack *Stack *ConcatV2": {"element_shape": [2]},
    "TensorListConcatV2": {"leading_dims": []},
    "OptionalGetValue OptionalHasValue": {"optional": Handle("optional", _NUMBERS)},
    "RaggedTensorFromVariant RaggedTensorToVariantGradient": {
        "encoded_ragged": Handle("ragged", _ROWS),
        "Tvalues": tf.float32,
        "input_ragged_rank": 1,
        "output_ragged_rank": 1,
        "dense_values_shape": [3, 2],
        "encoded_ragged_grad": Handle("ragged", _ROWS),
        "row_splits": [0, 0, 3],
    },
    "DeserializeSparse": {
        "serialized_sparse": raw.SerializeSparse([[0], [2]], [1.0, 2.0], [4]),
        "dtype": tf.float32,
    },
    "MutexLock": {"mutex": Handle("mutex", _NUMBERS)},
    "ConsumeMutexLock": {"mutex_lock": Handle("lock", _NUMBERS)},
    # Functions.
    "*If *Case *While *PartitionedCall *PyFunc*": {
        **dict.fromkeys(("then_branch", "else_branch", "body", "f"), _body("successors")),
        "input": [_ONE],
        "args": [_ONE],
        "cond": True,
        "token": b"a",
        "branches": [_body("same"), _body("successors")],
    },
    "*While": {"cond": _body("is small")},
    "*PyFunc*": {"_callback": _core.callback(list)},
    # Datasets.
    "*Dataset* *Iterator* GetElementAtIndex": {
        **dict.fromkeys(("input_dataset", "another_dataset", "dataset"), _DATASET),
        **dict.fromkeys(("input_datasets", "data_input_datasets"), [_DATASET] * 2),
        **dict.fromkeys(("seed_generator", "cache"), _NULL),
        **dict.fromkeys(("f", "next_func", "finalize_func", "key_func"), _body("same")),
        **dict.fromkeys(("window_size_func", "shard_func", "init_func"), _body("two")),
        "iterator": _ITERATOR,
        "state": _SAVED_ITERATOR,
        "initial_state": [_ONE],
        "predicate": _body("is small"),
        "index": 1,
        "cardinality": 4,
        "batch_sizes": [2, 1],
        "reader_func": Body("flattened", (tf.variant,)),
        "serialized_options": b"",
        "selector_input_dataset": Handle("dataset of one", Data.of(_ONE)),
    },
    "*InterleaveDataset* FlatMapDataset": {"f": _body("dataset")},
    "ScanDataset": {"f": _body("same", 2)},
    "ReduceDataset GroupByReducerDataset": {"f": _body("last", 2), "reduce_func": _body("last", 2)},
    "GroupByWindowDataset": {"reduce_func": Body("last", (tf.int64, tf.variant))},
    "GeneratorDataset": {"init_func": _body("two", 0)},
    "ZipDataset": {"output_types": [tf.int64] * 2, "output_shapes": [None] * 2},
    "WindowDataset DenseToSparseBatchDataset": {"output_types": [tf.variant]},
    "DatasetToSingleElement": {"dataset": Handle("dataset of one", _NUMBERS)},
    "UnbatchDataset Rebatch* PaddedBatch* DenseToSparseBatch*": {
        "input_dataset": Handle("dataset", _ROWS),
        "row_shape": [3],
        "padded_shapes": [[3]],
        "padding_values": [0.0],
    },
    "UnbatchDataset Rebatch*": _ROWS_OUT,
    "_RebuildDataset": {"dataset": Handle("dataset", Data.of(["a", "b"]))},
    # Files.
    "ReadFile TextLineDataset FixedLengthRecord*": {"filename": "text", "filenames": "text"},
    "TFRecordDataset": {"filenames": ["records"]},
    "CSVDatasetV2 _SampleCsv": {
        "filenames": "table",
        "filename": "table",
        "field_delim": ",",
        "use_quote_delim": True,
        "select_cols": [],
        "exclude_cols": [],
        "record_defaults": _CSV_DEFAULTS,
        "output_shapes": [(), ()],
    },
    "WriteFile DatasetToTFRecord CacheDatasetV2 S*Dataset*": {"filename": "new", "path": "new"},
    "DatasetToTFRecord": {"input_dataset": Handle("dataset", Data.of(["a", "b"]))},
    "LoadDataset": {"path": "saved"},
    "MatchingFiles": {"pattern": "*"},
    "SaveV2 RestoreV2 _RestoreVariables _ListCheckpoint MergeV2Checkpoints": {
        "prefix": "checkpoint",
        "tensor_names": ["a"],
        "shape_and_slices": [""],
        "tensors": [_NUMBERS],
        "dtypes": [tf.int64],
        "destination_prefix": "new",
        "variables": [Handle("variable", _NUMBERS)],
        "checkpoint_prefixes": ["checkpoint"],
    },
    "SaveV2": {"prefix": "new"},
    "*Summary*": {"writer": Handle("writer", _NUMBERS), "logdir": "new", "tensor": ""},
    "Print": {"input": _ROWS, "data": [_ROWS]},
    "PrintV2": {"output_stream": b"file://new"},
    # Others.
    "*CandidateSampler": {
        "true_classes": [[1], [0]],
        "num_true": 1,
        "num_sampled": 2,
        "unique": True,
        "range_max": 3,
        "vocab_file": b"text",
    },
    "MaxPoolGradGrad": {**_POOLING, "ksize": [1] * 4, "strides": [1] * 4},
    "MaxPool3DGradGrad": {
        **{name: x[None] if x is _IMAGE else x for name, x in _POOLING.items()},
        "ksize": [1] * 5,
        "strides": [1] * 5,
    },
    "RandomStandardNormal StatelessRandomGammaV2": {
        "shape": [3, 2],
        "dtype": tf.float32,
        "seed": [1, 2],
        "alpha": [0.5, 3.0],
    },
    "RandomStandardNormal": {"seed": 1},
    "Const": {"value": _ROWS, "dtype": tf.float32},
    "CheckPinned": {"tensor": _ROWS},
}


def _input(value: Any, dtype: tf.DType | None) -> Any:
    return value if isinstance(value, (Data, Handle)) else Data.of(value, dtype)


def valid_calls(op_name: str) -> list[Call]:
    """Returns the op's call, or none if an argument that it needs is not listed here."""
    given: dict[str, Any] = {}
    for patterns, arguments in _ARGUMENTS.items():
        if any(fnmatch.fnmatchcase(op_name, pattern) for pattern in patterns.split()):
            given |= arguments
    description = _core.describe_op(op_name)
    call = {name: value for name, value in given.items() if name.startswith("_")}
    for item in description["inputs"]:
        name, dtype = item["name"], item["dtype"]
        if item["length_attr"]:
            call[name] = [_input(value, dtype) for value in given.get(name, [])]
        elif name in given:
            call[name] = _input(given[name], dtype)
        elif dtype and dtype.is_numpy_compatible:
            call[name] = Data.of({tf.string: "", tf.bool: False}.get(dtype, 2), dtype)
        else:
            return []
    for attr in description["attrs"]:
        if attr["name"] in given and not attr["is_inferred"]:
            call[attr["name"]] = given[attr["name"]]
        elif attr["default"] is None and not attr["is_inferred"]:
            return []
    return [call]
