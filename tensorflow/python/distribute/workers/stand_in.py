"""The program that MPICH's proxy starts in place of a worker that is already running.

It passes its connection to the proxy over the socket that its argument names, and then waits.
"""

from __future__ import annotations

import json
import os
import socket
import sys

if __name__ == "__main__":
    worker, connection = socket.socket(fileno=int(sys.argv[1])), int(os.environ["PMI_FD"])
    names = [name for name in os.environ if name.startswith(("PMI_", "MPI_LOCAL"))]
    message = json.dumps({name: os.environ[name] for name in names}).encode()
    socket.send_fds(worker, [message], [connection])
    os.close(connection)
    worker.recv(1)
