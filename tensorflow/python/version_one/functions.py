"""The functions of `tf.compat.v1` that do something other than today's."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes, raw
from tensorflow.python.framework import name_scope as scopes
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.graph import gradients as graph_gradients
from tensorflow.python.ops import cast_ops, softmax_ops
from tensorflow.python.random import dropout as random_dropout


def name_scope(name: str | None, default_name: str | None = None, values: Any = None) -> Any:
    """Returns the scope `name`, or else `default_name`. `values` must be of the current graph."""
    if name is None and default_name is None and values is not None:
        raise ValueError("At least one of `name` and `default_name` must be given.")
    return scopes.name_scope((default_name or "") if name is None else name)


def where(condition: Any, x: Any = None, y: Any = None, name: str | None = None) -> Tensor:
    """Like `tf.where`, but nothing broadcasts, and a vector `condition` chooses whole rows."""
    if (x is None) != (y is None):
        raise ValueError("x and y must both be non-None or both be None.")
    return raw.Where(condition, name=name) if x is None else raw.Select(condition, x, y, name=name)


def gradients(
    ys: Any,
    xs: Any,
    grad_ys: Any = None,
    name: str = "gradients",
    colocate_gradients_with_ops: bool = False,
    *args: Any,
    **kwargs: Any,
) -> list[Any]:
    """`tf.gradients`, whose other arguments follow `colocate_gradients_with_ops`."""
    if colocate_gradients_with_ops:
        raise NotImplementedError("colocate_gradients_with_ops is not supported.")
    return graph_gradients.gradients(ys, xs, grad_ys, name, *args, **kwargs)


def assign(
    ref: Any, value: Any, validate_shape: Any = None, use_locking: Any = None, name: Any = None
) -> Any:
    """Replaces a variable's value, which must always fit the variable's shape."""
    return ref.assign(value, use_locking, name)


def assign_add(ref: Any, value: Any, use_locking: Any = None, name: Any = None) -> Any:
    """Adds to a variable."""
    return ref.assign_add(value, use_locking, name)


def assign_sub(ref: Any, value: Any, use_locking: Any = None, name: Any = None) -> Any:
    """Subtracts from a variable."""
    return ref.assign_sub(value, use_locking, name)


def is_variable_initialized(variable: Any) -> Tensor:
    """Returns whether a variable has a value."""
    return variable.is_initialized()


def to_float(x: Any, name: str = "ToFloat") -> Tensor:
    """Casts to float32."""
    return cast_ops.cast(x, dtypes.float32, name)


def to_int32(x: Any, name: str = "ToInt32") -> Tensor:
    """Casts to int32."""
    return cast_ops.cast(x, dtypes.int32, name)


def to_int64(x: Any, name: str = "ToInt64") -> Tensor:
    """Casts to int64."""
    return cast_ops.cast(x, dtypes.int64, name)


def dropout(
    x: Any,
    keep_prob: Any = None,
    noise_shape: Any = None,
    seed: int | None = None,
    name: str | None = None,
    rate: Any = None,
) -> Tensor:
    """`tf.nn.dropout`, whose second argument is the share of elements to keep."""
    if (keep_prob is None) == (rate is None):
        raise ValueError("dropout needs exactly one of `keep_prob` and `rate`.")
    return random_dropout.dropout(
        x, 1 - keep_prob if rate is None else rate, noise_shape, seed, name
    )


def softmax_cross_entropy_with_logits(
    labels: Any = None, logits: Any = None, dim: int = -1, name: Any = None, axis: Any = None
) -> Tensor:
    """Today's function of this name, except that no gradient flows to `labels`."""
    axis = dim if axis is None else axis
    return softmax_ops.softmax_cross_entropy_with_logits(
        raw.StopGradient(labels), logits, axis, name
    )


def ctc_loss(
    labels: Any,
    inputs: Any = None,
    sequence_length: Any = None,
    preprocess_collapse_repeated: bool = False,
    ctc_merge_repeated: bool = True,
    ignore_longer_outputs_than_inputs: bool = False,
    time_major: bool = True,
    logits: Any = None,
) -> Tensor:
    """The CTC loss of sparse labels, where the last class is the blank."""
    if (inputs is None) == (logits is None):
        raise ValueError("ctc_loss needs exactly one of `inputs` and `logits`.")
    if not hasattr(labels, "indices"):
        raise TypeError(f"ctc_loss: labels must be a SparseTensor, but are {labels!r}.")
    scores = logits if inputs is None else inputs
    scores = scores if time_major else raw.Transpose(scores, [1, 0, 2])
    options = preprocess_collapse_repeated, ctc_merge_repeated, ignore_longer_outputs_than_inputs
    return raw.CTCLoss(scores, labels.indices, labels.values, sequence_length, *options)[0]


def ctc_beam_search_decoder(
    inputs: Any,
    sequence_length: Any,
    beam_width: int = 100,
    top_paths: int = 1,
    merge_repeated: bool = True,
) -> tuple[list[Any], Tensor]:
    """Today's function of this name, which by default also merges equal neighbours in a result."""
    from tensorflow.python.sparse.sparse_tensor import from_parts

    *lists, scores = raw.CTCBeamSearchDecoder(
        inputs, sequence_length, beam_width, top_paths, merge_repeated
    )
    return [from_parts(parts) for parts in zip(*lists)], scores
