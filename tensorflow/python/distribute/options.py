"""The plain values that strategies take and hand out."""

from __future__ import annotations

import enum
from typing import Any, NamedTuple


class ReduceOp(enum.Enum):
    """How the values of replicas are combined."""

    SUM = "SUM"
    MEAN = "MEAN"


def as_reduce_op(reduce_op: ReduceOp | str) -> ReduceOp:
    """Also accepts a name, in either case."""
    return ReduceOp(reduce_op.upper() if isinstance(reduce_op, str) else reduce_op)


class InputReplicationMode(enum.Enum):
    """Whether a dataset function is called for each worker or for each replica."""

    PER_WORKER = "PER_WORKER"
    PER_REPLICA = "PER_REPLICA"


class InputOptions(NamedTuple):
    """Where the elements of a distributed dataset are made and kept."""

    experimental_fetch_to_device: bool | None = True
    experimental_replication_mode: InputReplicationMode = InputReplicationMode.PER_WORKER
    experimental_place_dataset_on_device: bool = False
    experimental_per_replica_buffer_size: int = 1


class RunOptions(NamedTuple):
    """Hints for `Strategy.run`, which only TPUs take."""

    experimental_enable_dynamic_batch_size: bool = True
    experimental_bucketizing_dynamic_shape: bool = False
    experimental_xla_options: Any = None


class CommunicationImplementation(enum.Enum):
    """How one worker's devices add up their values. Between workers, MPI chooses."""

    AUTO = "AUTO"
    RING = "RING"
    NCCL = "NCCL"


class CommunicationOptions:
    """Settings for the collectives of a `MultiWorkerMirroredStrategy`.

    Args:
      bytes_per_pack: The least size of a bucket of tensors that are reduced together, or 0 for
        the default.
      timeout_seconds: How long to wait for the other workers: None for the default, 0 for ever.
      implementation: How one worker's devices add up their values.
    """

    def __init__(
        self,
        bytes_per_pack: int = 0,
        timeout_seconds: float | None = None,
        implementation: Any = CommunicationImplementation.AUTO,
    ) -> None:
        if bytes_per_pack < 0 or (timeout_seconds or 0) < 0:
            raise ValueError(
                f"`bytes_per_pack` ({bytes_per_pack}) and `timeout_seconds` ({timeout_seconds}) "
                "must not be negative."
            )
        self.bytes_per_pack, self.timeout_seconds = bytes_per_pack, timeout_seconds
        self.implementation = CommunicationImplementation(
            implementation.upper() if isinstance(implementation, str) else implementation
        )

    def merge(self, options: CommunicationOptions | None) -> CommunicationOptions:
        """Returns these settings, overridden by those that `options` does not leave to default."""
        if options is None:
            return self
        is_chosen = options.implementation is not CommunicationImplementation.AUTO
        return CommunicationOptions(
            options.bytes_per_pack or self.bytes_per_pack,
            self.timeout_seconds if options.timeout_seconds is None else options.timeout_seconds,
            (options if is_chosen else self).implementation,
        )


class ValueContext(NamedTuple):
    """Tells a function for which replica it is making a value."""

    replica_id_in_sync_group: int = 0
    num_replicas_in_sync: int = 1


class InputContext:
    """Tells a dataset function which of the input pipelines it is making."""

    def __init__(
        self,
        num_input_pipelines: int = 1,
        input_pipeline_id: int = 0,
        num_replicas_in_sync: int = 1,
    ) -> None:
        self.num_input_pipelines = num_input_pipelines
        self.input_pipeline_id = input_pipeline_id
        self.num_replicas_in_sync = num_replicas_in_sync

    def get_per_replica_batch_size(self, global_batch_size: int) -> int:
        """Returns each replica's share of a batch, which must divide evenly."""
        share, rest = divmod(global_batch_size, self.num_replicas_in_sync)
        if rest:
            raise ValueError(
                f"A global batch of {global_batch_size} is not divisible among "
                f"{self.num_replicas_in_sync} replicas."
            )
        return share

    def __str__(self) -> str:
        return (
            f"tf.distribute.InputContext(input pipeline id {self.input_pipeline_id}, "
            f"total: {self.num_input_pipelines})"
        )
