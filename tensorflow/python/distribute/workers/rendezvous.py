"""Makes one MPI job of processes that were started separately, with MPICH's own launcher.

The chief runs `mpiexec -launcher manual` on its port, and each worker runs one of the launcher's
proxies. A proxy starts `stand_in.py` as its rank, which hands its connection over to the worker.
"""

from __future__ import annotations

import contextlib
import ipaddress
import json
import os
import select
import shutil
import socket
import subprocess
import sys
import sysconfig
import time
from pathlib import Path
from typing import Any

# Run in a session of its own. The chief holds the other end of standard input, and "$@" dies with
# it unless it has written a line.
_TIED_TO_INPUT = 'exec 3<&0; { read -r _ <&3 || kill -9 0; } & "$@" </dev/null; kill -9 0'
# Each proxy has these variables of its own, as paths may differ between machines.
_STAND_IN = 'exec "$RILLFLOW_PYTHON" -I -S "$RILLFLOW_STAND_IN" "$RILLFLOW_WORKER_FD"'
# As the launcher prints them, but for the retries, which are ours.
_PROXY_OPTIONS = """
--rmk user --launcher manual --demux poll --pgid 0 --retries 0 --usize -1 --pmi-port 0
--gpus-per-proc -2 --gpu-subdevs-per-proc -2
"""
_RETRY_SECONDS = 0.1


def launcher_programs() -> tuple[str, str] | None:
    """Returns the paths of MPICH's launcher and of its proxy, if they are installed."""
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", os.defpath)])
    launcher, proxy = (shutil.which(x, path=path) for x in ("mpiexec.hydra", "hydra_pmi_proxy"))
    return (launcher, proxy) if launcher and proxy else None


def _start(command: list[str], variables: dict[str, str], **options: Any) -> Any:
    quiet: Any = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return subprocess.Popen(command, env=os.environ | variables, **quiet, **options)


class Rendezvous:
    """One worker's part. `address` is the chief's host:port, whose index is 0."""

    def __init__(self, programs: tuple[str, str], address: str, index: int, size: int) -> None:
        (self._launcher, self._proxy), self._address, self._index = programs, address, index
        # The stand-in and the launcher live for as long as these descriptors are open. They must
        # outlast the interpreter, because MPICH may talk to the proxy until the very end.
        self._line = self._leash = -1
        self._children = [self._start_launcher(size)] if index == 0 else []

    def _start_launcher(self, size: int) -> Any:
        host, _, port = self._address.rpartition(":")
        # The launcher would fail unheard, and the proxy would call whoever has the port.
        with socket.socket() as probe:
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                probe.bind(("", int(port)))
            except (OSError, OverflowError, ValueError) as error:
                raise RuntimeError(f"The chief cannot listen at {self._address}: {error}") from None
        # These only label the proxies. They must differ, and numbers need no name server.
        hosts = ",".join(str(ipaddress.ip_address("127.0.0.1") + rank) for rank in range(size))
        command = [
            *(self._launcher, "-launcher", "manual", "-rmk", "user", "-genvnone", "-wdir", "/"),
            *("-localhost", host, "-hosts", hosts, "-n", str(size), "/bin/sh", "-c", _STAND_IN),
        ]
        ports = {"MPIEXEC_PORT_RANGE": f"{port}:{port}"}
        tied = ["/bin/sh", "-c", _TIED_TO_INPUT, "sh", *command]
        theirs, self._leash = os.pipe()
        with open(theirs, "rb") as leash:
            return _start(tied, ports, stdin=leash, start_new_session=True)

    def _try(self, deadline: float | None) -> bool:
        ours, theirs = socket.socketpair()
        variables = {
            "RILLFLOW_PYTHON": sys.executable,
            "RILLFLOW_STAND_IN": str(Path(__file__).with_name("stand_in.py")),
            "RILLFLOW_WORKER_FD": str(theirs.fileno()),
        }
        command = [self._proxy, "--control-port", self._address, *_PROXY_OPTIONS.split()]
        with theirs:
            command += ["--proxy-id", str(self._index)]
            proxy = _start(command, variables, stdin=subprocess.DEVNULL, pass_fds=[theirs.fileno()])
        ours.settimeout(None if deadline is None else max(deadline - time.monotonic(), 1e-3))
        with contextlib.suppress(TimeoutError):
            message, descriptors, *_ = socket.recv_fds(ours, 1 << 16, 1)
            if descriptors:
                os.set_inheritable(descriptors[0], False)
                os.environ.update(json.loads(message), PMI_FD=str(descriptors[0]))
                self._line = ours.detach()
                self._children.append(proxy)
                return True
        ours.close()
        proxy.kill()
        proxy.wait()
        return False

    def join(self, deadline: float | None) -> bool:
        """Prepares the environment for MPI_Init. Returns False if the chief never answered."""
        while not self._try(deadline):
            if deadline is not None and time.monotonic() > deadline:
                return False
            time.sleep(_RETRY_SECONDS)
        return True

    def is_intact(self) -> bool:
        """Whether the launcher has not ended the job, as it does when a worker dies."""
        poll = select.poll()
        poll.register(self._line, select.POLLIN)
        return not poll.poll(0)

    def release(self) -> None:
        """Called after MPI_Finalize. The launcher then stays until the last worker has exited."""
        if self._index == 0:
            with contextlib.suppress(BrokenPipeError):
                os.write(self._leash, b"\n")
