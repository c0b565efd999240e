"""`tf.train.ClusterSpec`."""

from __future__ import annotations

from typing import Any


class ClusterSpec:
    """The addresses of the tasks of each job.

    `cluster` is a `ClusterSpec`, a `ClusterDef`, or a dictionary from the name of each job to a
    list of addresses or to a dictionary of them by task number.
    """

    def __init__(self, cluster: Any) -> None:
        if isinstance(cluster, ClusterSpec):
            cluster = cluster._jobs
        elif type(cluster).__name__ == "ClusterDef":
            cluster = {job.name: dict(job.tasks) for job in cluster.job}
        if not isinstance(cluster, dict):
            raise TypeError(f"`cluster` must be a dictionary or a ClusterDef, not {cluster!r}.")
        self._jobs: dict[str, dict[int, str]] = {}
        for name, tasks in cluster.items():
            if isinstance(tasks, (list, tuple)):
                tasks = dict(enumerate(tasks))
            if not isinstance(tasks, dict):
                raise TypeError(f"The tasks of {name!r} must be a list or a dictionary: {tasks!r}.")
            if not all(isinstance(text, (str, bytes)) for text in (name, *tasks.values())):
                raise TypeError(f"The name and addresses of the job {name!r} must be text.")
            self._jobs[name] = dict(sorted(tasks.items()))

    def __bool__(self) -> bool:
        return bool(self._jobs)

    def __eq__(self, other: object) -> bool:
        return self._jobs == (other._jobs if isinstance(other, ClusterSpec) else other)

    def __repr__(self) -> str:
        return f"ClusterSpec({dict(sorted(self.as_dict().items()))})"

    def _tasks(self, job_name: str) -> dict[int, str]:
        if job_name not in self._jobs:
            raise ValueError(f"No such job in cluster: {job_name!r}")
        return self._jobs[job_name]

    @property
    def jobs(self) -> list[str]:
        """The names of the jobs."""
        return list(self._jobs)

    def num_tasks(self, job_name: str) -> int:
        """Returns how many tasks a job has."""
        return len(self._tasks(job_name))

    def task_indices(self, job_name: str) -> list[int]:
        """Returns the numbers of a job's tasks, sorted."""
        return list(self._tasks(job_name))

    def task_address(self, job_name: str, task_index: int) -> str:
        """Returns the address of one task."""
        if task_index not in self._tasks(job_name):
            raise ValueError(f"No task with index {task_index!r} in job {job_name!r}")
        return self._jobs[job_name][task_index]

    def job_tasks(self, job_name: str) -> list[str | None]:
        """Returns a job's addresses by position, with None where a number has no task."""
        tasks = self._tasks(job_name)
        return [tasks.get(index) for index in range(max(tasks, default=-1) + 1)]

    def as_dict(self) -> dict[str, Any]:
        """Returns each job's addresses: as a list, or as a dictionary if there are gaps."""
        return {
            name: self.job_tasks(name) if max(tasks, default=0) + 1 == len(tasks) else dict(tasks)
            for name, tasks in self._jobs.items()
        }

    def as_cluster_def(self) -> Any:
        """Returns the `ClusterDef` message."""
        from tensorflow.core.protobuf.cluster_pb2 import ClusterDef

        return ClusterDef(job=[{"name": n, "tasks": self._jobs[n]} for n in sorted(self._jobs)])
