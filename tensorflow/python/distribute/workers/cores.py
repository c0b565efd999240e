"""Keeps the workers of one machine on different cores.

Linux may wake two of them on the same core and leave them there for a second, beside an idle one.
Every step then takes twice as long for the whole job. Nobody is bound to a core, since other jobs
may share the machine.
"""

from __future__ import annotations

import contextlib
import ctypes
import os
import zlib
from collections.abc import Sequence

# A checksum of the machine's name, and a core's number.
Place = tuple[int, int]

_MACHINE = zlib.crc32(os.fsencode(os.uname().nodename))
_current_core = ctypes.PyDLL(None).sched_getcpu


def current_place() -> Place:
    """Returns where the calling thread runs."""
    return _MACHINE, _current_core()


def refuges(places: Sequence[Place], rank: int, allowed: set[int]) -> list[int]:
    """Returns the cores that a worker should move to: none if it is the first on its own.

    Those that must move share out the cores without a worker, so that they do not meet again.
    """
    taken: set[int] = set()
    movers = []
    for other, (machine, core) in enumerate(places):
        if machine == places[rank][0]:
            if core in taken:
                movers.append(other)
            taken.add(core)
    return sorted(allowed - taken)[movers.index(rank) :: len(movers)] if rank in movers else []


def spread_out(places: Sequence[Place], rank: int) -> None:
    """Moves the calling thread off a core that it shares with an earlier worker."""
    if places.index(places[rank]) == rank:
        return
    allowed = os.sched_getaffinity(0)
    if cores := refuges(places, rank, allowed):
        # A sandbox may forbid it, which costs only speed.
        with contextlib.suppress(OSError):
            os.sched_setaffinity(0, cores)
            os.sched_setaffinity(0, allowed)
