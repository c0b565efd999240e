"""Parsing serialized `tf.train.Example` and `tf.train.SequenceExample` messages."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework.conversion import constant, convert_to_tensor
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.parsing.features import (
    FixedLenFeature,
    FixedLenSequenceFeature,
    RaggedFeature,
    SparseFeature,
    VarLenFeature,
)
from tensorflow.python.parsing.request import Request

_CONTEXT_KINDS = (VarLenFeature, RaggedFeature, FixedLenFeature)
_LIST_KINDS = (VarLenFeature, RaggedFeature, FixedLenSequenceFeature)
_EXAMPLE_KINDS = (*_CONTEXT_KINDS, SparseFeature, FixedLenSequenceFeature)


def _inputs(serialized: TensorLike, names: Any, *requests: Request) -> list[Tensor]:
    """The inputs that come before the dense features' fallbacks."""
    serialized = convert_to_tensor(serialized, dtypes.string)
    if serialized.ndim is None and any(request.ragged for request in requests):
        raise ValueError("To parse ragged features, the rank of `serialized` must be known.")
    names = convert_to_tensor([] if names is None else names, dtypes.string)
    return [serialized, names, *(keys for request in requests for keys in request.key_vectors())]


def _scalar(serialized: TensorLike) -> Tensor:
    serialized = convert_to_tensor(serialized, dtypes.string)
    if serialized.ndim is None:
        return raw.EnsureShape(serialized, [])
    if serialized.ndim > 0:
        raise ValueError(f"`serialized` must be a scalar, but has shape {serialized.shape}.")
    return serialized


def parse_example(
    serialized: TensorLike,
    features: Mapping[str, Any],
    example_names: Any = None,
    name: str | None = None,
) -> dict[str, Any]:
    """Parses a vector of serialized examples into a dense, sparse or ragged tensor for each key.

    `example_names` appear in error messages.
    """
    if not features:
        raise ValueError("`features` cannot be empty.")
    request = Request(features, _EXAMPLE_KINDS)
    inputs = _inputs(serialized, example_names, request)
    outputs = raw.ParseExampleV2(
        *inputs, request.fallbacks(), len(request.sparse), **request.attributes(), name=name
    )
    is_batch = inputs[0].ndim != 0
    if request.ragged and not is_batch:
        # TensorFlow's kernel gives no splits for one example, so a saved graph must not use them.
        splits = [
            raw.Cast(raw.Pack([0, raw.Size(values)]), unused.dtype)
            for values, unused in zip(*outputs[4:])
        ]
        outputs = [*outputs[:5], splits]
    return request.results(outputs, is_batch)


def parse_single_example(
    serialized: TensorLike,
    features: Mapping[str, Any],
    example_names: Any = None,
    name: str | None = None,
) -> dict[str, Any]:
    """Like `parse_example`, for one example and without the batch axis."""
    return parse_example(_scalar(serialized), features, example_names, name)


def parse_sequence_example(
    serialized: TensorLike,
    context_features: Mapping[str, Any] | None = None,
    sequence_features: Mapping[str, Any] | None = None,
    example_names: Any = None,
    name: str | None = None,
) -> tuple[dict[str, Any], dict[str, Any], dict[str, Tensor]]:
    """Parses a vector of serialized sequence examples.

    Returns the features of the context, the feature lists with an axis for the steps, and the
    number of steps that each example has in each dense list, before it was padded with zeros.
    """
    if not (context_features or sequence_features):
        raise ValueError("`context_features` and `sequence_features` cannot both be empty.")
    context = Request(context_features, _CONTEXT_KINDS)
    lists = Request(sequence_features, _LIST_KINDS)
    inputs = _inputs(serialized, example_names, context, lists)
    outputs = raw.ParseSequenceExampleV2(
        *inputs,
        constant(lists.fallbacks(), dtypes.bool),
        context.fallbacks(),
        Ncontext_sparse=len(context.sparse),
        Nfeature_list_sparse=len(lists.sparse),
        Nfeature_list_dense=len(lists.dense),
        feature_list_dense_types=[dense.dtype for dense in lists.dense.values()],
        **context.attributes("context_"),
        **lists.attributes("feature_list_"),
        name=name,
    )
    is_batch = inputs[0].ndim != 0
    return (
        context.results(outputs[:6], is_batch),
        lists.results([*outputs[6:10], *outputs[11:]], is_batch),
        dict(zip(lists.dense, outputs[10])),
    )


def parse_single_sequence_example(
    serialized: TensorLike,
    context_features: Mapping[str, Any] | None = None,
    sequence_features: Mapping[str, Any] | None = None,
    example_name: Any = None,
    name: str | None = None,
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Returns the context's features and the feature lists of one serialized sequence example."""
    features = context_features, sequence_features
    return parse_sequence_example(_scalar(serialized), *features, example_name, name)[:2]


def decode_json_example(json_examples: TensorLike, name: str | None = None) -> Tensor:
    """Converts examples from protocol buffers' JSON form to the binary one."""
    return raw.DecodeJSONExample(json_examples, name=name)
