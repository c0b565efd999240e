"""What tells a process which workers there are, and which of them it is."""

from __future__ import annotations

import abc
import json
import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from tensorflow.python.training.cluster_spec import ClusterSpec

# The variables in which MPICH's, Open MPI's and Slurm's launchers give the rank and the size.
_LAUNCHERS = (
    ("PMI_RANK", "PMI_SIZE"),
    ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
    ("SLURM_PROCID", "SLURM_STEP_NUM_TASKS"),
)


class Launch(NamedTuple):
    """A process's place in the job of `mpiexec` or `srun`."""

    rank: int
    size: int


def launch() -> Launch | None:
    """Returns None unless a launcher has started several processes."""
    for names in _LAUNCHERS:
        if all(name in os.environ for name in names):
            found = Launch(*(int(os.environ[name]) for name in names))
            return found if found.size > 1 else None
    if ("PMI_ID" in os.environ or "PMIX_RANK" in os.environ) and "TF_CONFIG" not in os.environ:
        raise RuntimeError(
            "A launcher has started this process, without saying how many others. Set TF_CONFIG."
        )
    return None


def training_tasks(cluster: ClusterSpec) -> list[tuple[str, int]]:
    """Returns the type and index of the tasks that train, starting with the chief."""
    jobs = [job for job in ("chief", "worker") if job in cluster.jobs]
    return [(job, index) for job in jobs for index in cluster.task_indices(job)]


def _url(address: str, rpc_layer: str | None) -> str:
    return f"{rpc_layer}://{address}" if rpc_layer else address


class ClusterResolver(abc.ABC):
    """Describes a cluster. `task_type` and `task_id` say which of its tasks this process is."""

    task_type: Any = None
    task_id: Any = None
    environment: Any = ""

    @abc.abstractmethod
    def cluster_spec(self) -> ClusterSpec:
        """Returns the tasks of each job."""

    @abc.abstractmethod
    def master(self, task_type: Any = None, task_id: Any = None, rpc_layer: Any = None) -> str:
        """Returns the address of a task."""

    def num_accelerators(
        self, task_type: Any = None, task_id: Any = None, config_proto: Any = None
    ) -> Mapping[str, int]:
        """Returns how many of each kind this process has. All workers must have the same."""
        from tensorflow.python.devices.inventory import list_logical_devices

        count = len(list_logical_devices("GPU"))
        return {"GPU": count} if count else {}

    @property
    def is_chief(self) -> bool:
        """Whether this is the task "chief" or, without one, the first worker or a lone process."""
        tasks = training_tasks(self.cluster_spec())
        return not tasks or tasks[0] == (self.task_type, self.task_id)


class SimpleClusterResolver(ClusterResolver):
    """Gives what it was made with."""

    def __init__(
        self,
        cluster_spec: ClusterSpec,
        master: str = "",
        task_type: Any = None,
        task_id: Any = None,
        environment: str = "",
        num_accelerators: Any = None,
        rpc_layer: Any = None,
    ) -> None:
        if not isinstance(cluster_spec, ClusterSpec):
            raise TypeError(f"`cluster_spec` must be a tf.train.ClusterSpec, not {cluster_spec!r}.")
        if not isinstance(master, str):
            raise TypeError(f"`master` must be a string, not {master!r}.")
        self._cluster_spec, self._master = cluster_spec, master
        self.task_type, self.task_id = task_type, task_id
        self.environment, self.rpc_layer = environment, rpc_layer
        self._num_accelerators = num_accelerators

    def cluster_spec(self) -> ClusterSpec:
        """Returns the tasks of each job."""
        return self._cluster_spec

    def master(self, task_type: Any = None, task_id: Any = None, rpc_layer: Any = None) -> str:
        """Returns the address of the given task, or else `master`."""
        is_given = task_type is not None and task_id is not None
        address = self._cluster_spec.task_address(task_type, task_id) if is_given else self._master
        return _url(address, rpc_layer or self.rpc_layer)

    def num_accelerators(
        self, task_type: Any = None, task_id: Any = None, config_proto: Any = None
    ) -> Mapping[str, int]:
        """Returns how many of each kind every task has."""
        return self._num_accelerators or {}


def _config() -> dict[str, Any]:
    """TF_CONFIG, with what it leaves out taken from the launcher."""
    try:
        config = dict(json.loads(os.environ.get("TF_CONFIG") or "{}"))
    except (TypeError, ValueError) as error:
        raise ValueError(f"TF_CONFIG must be a JSON object: {error}") from None
    if (place := launch()) is not None:
        config.setdefault("cluster", {"worker": [f"rank-{rank}" for rank in range(place.size)]})
        tasks = training_tasks(ClusterSpec(config["cluster"]))
        if place.rank < len(tasks):
            config.setdefault("task", dict(zip(("type", "index"), tasks[place.rank])))
    return config


class _Setting:
    """An attribute that comes from the environment, unless it has been given."""

    def __init__(self, *path: str) -> None:
        self._path = path

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __set__(self, resolver: Any, value: Any) -> None:
        vars(resolver)[self._name] = value

    def __get__(self, resolver: Any, owner: type | None = None) -> Any:
        if resolver is None:
            return self
        value = vars(resolver).get(self._name)
        if value is None:
            value = _config()
            for key in self._path:
                value = (value or {}).get(key)
        return int(value) if self._name == "task_id" and value is not None else value


class TFConfigClusterResolver(ClusterResolver):
    """Reads the variable TF_CONFIG. Under `mpiexec` or `srun` each rank is a worker by default."""

    task_type = _Setting("task", "type")
    task_id = _Setting("task", "index")
    rpc_layer = _Setting("rpc_layer")

    def __init__(
        self,
        task_type: Any = None,
        task_id: Any = None,
        rpc_layer: Any = None,
        environment: Any = None,
    ) -> None:
        self.task_type, self.task_id = task_type, task_id
        self.rpc_layer, self.environment = rpc_layer, environment

    def cluster_spec(self) -> ClusterSpec:
        """Returns the tasks of each job."""
        return ClusterSpec(_config().get("cluster", {}))

    def master(self, task_type: Any = None, task_id: Any = None, rpc_layer: Any = None) -> str:
        """Returns the address of a task, by default this one. It is empty for a lone process."""
        if (address := _config().get("session_master")) is not None:
            return str(address)
        cluster = self.cluster_spec()
        if sum(map(cluster.num_tasks, cluster.jobs)) <= 1:
            return ""
        address = cluster.task_address(
            self.task_type if task_type is None else task_type,
            self.task_id if task_id is None else task_id,
        )
        return _url(address, self.rpc_layer if rpc_layer is None else rpc_layer)
