"""Starting MPI, once in a process, and ending it so that no worker is left waiting."""

from __future__ import annotations

import atexit
import contextlib
import ctypes
import importlib.util
import os
import shlex
import sys
import threading
import time
from typing import Any

from tensorflow.python.debugging.logs import get_logger
from tensorflow.python.distribute.cluster_resolvers import launch
from tensorflow.python.distribute.workers.group import Group
from tensorflow.python.distribute.workers.rendezvous import Rendezvous, launcher_programs
from tensorflow.python.framework import errors

# What a launcher sets if MPI can reach it.
_MANAGER_VARIABLES = ("PMI_FD", "PMI_PORT", "PMIX_RANK")
_SECONDS_BEFORE_WARNING = 20

_group: Group | None = None


def _advice(size: int) -> str:
    return f"Start the job with `mpiexec -n {size} python {shlex.join(sys.argv)}`"


def _import_mpi() -> Any:
    import mpi4py

    if "mpi4py.MPI" not in sys.modules:
        mpi4py.rc.initialize = mpi4py.rc.finalize = False
    from mpi4py import MPI

    return MPI


def _skip_exit_handlers() -> None:
    """MPI's would race with a thread that is still inside it, or tell the launcher all is well."""
    library = ctypes.CDLL(None)
    library.on_exit(library["_exit"], None)


def _initialize(mpi: Any, deadline: float | None) -> bool:
    """MPI_Init waits for all workers with no limit, and mpi4py's would hold the GIL meanwhile."""
    arguments = None, None, mpi.THREAD_SERIALIZED, ctypes.byref(ctypes.c_int())
    start = ctypes.CDLL(mpi.__file__).MPI_Init_thread
    thread = threading.Thread(target=start, args=arguments, daemon=True)
    thread.start()
    thread.join(None if deadline is None else max(deadline - time.monotonic(), 0))
    if is_stuck := thread.is_alive():
        atexit.register(_skip_exit_handlers)
    return not is_stuck


def _finish(mpi: Any, group: Group, process: int, finalizes: bool, rendezvous: Any) -> None:
    """A worker that has failed ends without finalizing, so that the launcher ends the others."""
    if os.getpid() != process or mpi.Is_finalized():
        return
    if group.failure is None and (hasattr(sys, "ps1") or not hasattr(sys, "last_value")):
        with contextlib.suppress(errors.OpError):
            group.leave()
            if finalizes:
                mpi.Finalize()
            if rendezvous is not None:
                rendezvous.release()
            return
    _skip_exit_handlers()
    if not finalizes:
        # mpi4py would finalize, and so wait for ever.
        mpi.COMM_WORLD.Abort(1)


def _connect(index: int, addresses: list[str], timeout: float) -> Group:
    size, place = len(addresses), launch()
    is_managed = any(name in os.environ for name in _MANAGER_VARIABLES)
    if importlib.util.find_spec("mpi4py") is None:
        raise RuntimeError(f"Workers need MPI: `pip install 'rillflow[mpi]'`. {_advice(size)}.")
    if place is not None and is_managed and place.size != size:
        raise ValueError(f"The cluster has {size} workers, but {place.size} were started.")
    mpi, rendezvous = _import_mpi(), None
    deadline = time.monotonic() + timeout if timeout else None
    finalizes = not mpi.Is_initialized()
    if finalizes and not is_managed:
        programs = launcher_programs()
        if ":" not in addresses[0] or programs is None or mpi.get_vendor()[0] != "MPICH":
            raise RuntimeError(
                f"This process is one of {size} workers, but cannot reach the others. "
                f"{_advice(size)} or `srun --mpi=pmi2`. To start workers separately, install "
                "MPICH and give the chief's host:port in TF_CONFIG."
            )
        rendezvous = Rendezvous(programs, addresses[0], index, size)
    if finalizes:
        text = f"Worker {index} is waiting for the others of {size}. {_advice(size)}, or start each"
        warning = threading.Timer(_SECONDS_BEFORE_WARNING, get_logger().warning, ["%s.", text])
        warning.start()
        try:
            has_met = (rendezvous is None or rendezvous.join(deadline)) and _initialize(
                mpi, deadline
            )
        finally:
            warning.cancel()
        if not has_met:
            message = f"{text} with its TF_CONFIG. They did not all come within {timeout:g} s."
            raise errors.DeadlineExceededError(None, None, message)
    world = mpi.COMM_WORLD
    if world.Get_size() != size:
        raise RuntimeError(
            f"There should be {size} workers, but MPI sees {world.Get_size()}. The launcher may "
            f"belong to another MPI than the one that mpi4py loads. {_advice(size)}."
        )
    is_intact = rendezvous.is_intact if rendezvous else lambda: True
    everyone = Group(mpi, world, is_intact)
    arrival = everyone.exchange("making a strategy", b"%d" % index)
    indices = list(map(int, everyone.wait(arrival, timeout)))
    if len(set(indices)) < size:
        raise ValueError(f"Each worker must be another task, but their indices are {indices}.")
    communicator = world.Split(0, index)
    communicator.Set_errhandler(mpi.ERRORS_RETURN)
    group = Group(mpi, communicator, is_intact)
    atexit.register(_finish, mpi, group, os.getpid(), finalizes, rendezvous)
    return group


def join_group(index: int, addresses: list[str], timeout: float) -> Group:
    """Returns the job's workers, among which this process has the rank `index`."""
    global _group
    if _group is None:
        _group = _connect(index, addresses, timeout)
    if (_group.rank, _group.size) != (index, len(addresses)):
        raise ValueError(
            f"This process is worker {_group.rank} of {_group.size}, and cannot become worker "
            f"{index} of {len(addresses)}."
        )
    return _group
