"""Ops that several devices of this process run together, as those of a parallel device do.

The `group_size` devices that give the same `group_key` and `instance_key` wait for each other, for
`timeout` seconds unless that is 0. They share memory, so the hints on how to communicate and
subdivide change nothing, and they keep program order without an `ordering_token`.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tensorflow.python.framework import raw
from tensorflow.python.framework.tensor import Tensor, TensorLike


def _tokens(ordering_token: Tensor | None) -> list[Tensor]:
    return [] if ordering_token is None else [ordering_token]


def all_reduce(
    t: TensorLike,
    group_size: int,
    group_key: int,
    instance_key: int,
    merge_op: str = "Add",
    final_op: str = "Id",
    subdiv_offsets: Sequence[int] = (0,),
    communication_hint: str = "auto",
    timeout: float = 0,
) -> Tensor:
    """Combines the group's tensors by Add, Mul, Min or Max. Div then divides by its size."""
    keys = group_size, group_key, instance_key
    return raw.CollectiveReduce(
        t, *keys, merge_op, final_op, subdiv_offsets, [], communication_hint, timeout
    )


def all_reduce_v2(
    t: TensorLike,
    group_size: TensorLike,
    group_key: TensorLike,
    instance_key: TensorLike,
    merge_op: str = "Add",
    final_op: str = "Id",
    communication_hint: str = "auto",
    timeout: float = 0,
    ordering_token: Tensor | None = None,
    max_subdivs_per_device: int = -1,
    name: str | None = None,
) -> Tensor:
    """`all_reduce` with keys that may be tensors."""
    inputs = t, group_size, group_key, instance_key, _tokens(ordering_token)
    options = merge_op, final_op, communication_hint, timeout, False, max_subdivs_per_device
    return raw.CollectiveReduceV2(*inputs, *options, name=name)


def all_gather(
    t: TensorLike,
    group_size: int,
    group_key: int,
    instance_key: int,
    communication_hint: str = "auto",
    timeout: float = 0,
) -> Tensor:
    """Joins the group's tensors along their first axis, in the order of the devices."""
    keys = group_size, group_key, instance_key
    return raw.CollectiveGather(t, *keys, [0], communication_hint, timeout)


def all_gather_v2(
    t: TensorLike,
    group_size: TensorLike,
    group_key: TensorLike,
    instance_key: TensorLike,
    communication_hint: str = "auto",
    timeout: float = 0,
    ordering_token: Tensor | None = None,
    name: str | None = None,
) -> Tensor:
    """`all_gather` with keys that may be tensors."""
    inputs = t, group_size, group_key, instance_key, _tokens(ordering_token)
    return raw.CollectiveGatherV2(*inputs, communication_hint, timeout, name=name)


def broadcast_send(
    t: Tensor,
    shape: Any,
    dtype: Any,
    group_size: int,
    group_key: int,
    instance_key: int,
    communication_hint: str = "auto",
    timeout: float = 0,
) -> Tensor:
    """Gives `t`, of that shape and dtype, to the rest of the group, and returns it."""
    if t.dtype != dtype:
        raise ValueError(f"The tensor to send has dtype {t.dtype!r}, not {dtype!r}.")
    keys = group_size, group_key, instance_key
    return raw.CollectiveBcastSend(t, *keys, shape, communication_hint, timeout)


def broadcast_send_v2(
    t: TensorLike,
    group_size: TensorLike,
    group_key: TensorLike,
    instance_key: TensorLike,
    communication_hint: str = "auto",
    timeout: float = 0,
) -> Tensor:
    """`broadcast_send` with keys that may be tensors."""
    keys = group_size, group_key, instance_key
    return raw.CollectiveBcastSendV2(t, *keys, communication_hint, timeout)


def broadcast_recv(
    shape: Any,
    dtype: Any,
    group_size: int,
    group_key: int,
    instance_key: int,
    communication_hint: str = "auto",
    timeout: float = 0,
) -> Tensor:
    """Returns the tensor that one device of the group sends."""
    keys = group_size, group_key, instance_key
    return raw.CollectiveBcastRecv(dtype, *keys, shape, communication_hint, timeout)


def broadcast_recv_v2(
    shape: TensorLike,
    dtype: Any,
    group_size: TensorLike,
    group_key: TensorLike,
    instance_key: TensorLike,
    communication_hint: str = "auto",
    timeout: float = 0,
) -> Tensor:
    """`broadcast_recv` with a shape and keys that may be tensors."""
    keys = group_size, group_key, instance_key
    return raw.CollectiveBcastRecvV2(*keys, shape, dtype, communication_hint, timeout)
