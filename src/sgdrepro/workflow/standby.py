"""Processes on standby, which spare the jobs on this machine their imports: for most, more than their work.

A job's script hands its job to one, and waits. Where there is none, as on a cluster, it does the job itself.
"""

import atexit
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sgdrepro.errors import stop

if TYPE_CHECKING:
    from sgdrepro.pipeline.jobs import Job

_FOLDER = "SGDREPRO_STANDBY"  # of the sockets
_WORTH_IT = 3  # jobs
_LIBRARIES = {
    "computing": ("numpy.random", "scipy.special", "scipy.linalg", "scipy.optimize", "numba", "mpmath"),
    "drawing": (
        *("numpy", "scipy.special", "matplotlib.figure", "matplotlib.backends.backend_agg"),
        *("matplotlib.backends.backend_pdf", "IPython.display"),
        str(Path(__file__).parents[1] / "pipeline/jupyter_imports.py"),
    ),
}


def start(jobs: "Sequence[Job[Any]]") -> None:
    """For the jobs that are about to run. Only on Linux is it safe to fork with these libraries loaded."""
    from sgdrepro.pipeline.execute import THREAD_VARIABLES

    if sys.platform != "linux":
        return
    folder = tempfile.TemporaryDirectory(dir="/tmp")  # TMPDIR can be too long for a socket's path
    atexit.register(folder.cleanup)
    os.environ[_FOLDER] = folder.name
    roles = [_role(job.stage, job.threads) for job in jobs]
    for role in (role for role in _LIBRARIES if roles.count(role) >= _WORTH_IT):
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(f"{folder.name}/{role}")
            listener.listen(socket.SOMAXCONN)
            script = Path(__file__).with_name("standby_server.py")
            server = subprocess.Popen(
                [sys.executable, "-P", script, str(listener.fileno()), *_LIBRARIES[role]],
                env=os.environ | dict.fromkeys(THREAD_VARIABLES, "1"),
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                pass_fds=[listener.fileno()],
            )
        atexit.register(server.communicate)  # which closes its input, and waits


def call(stage: str, threads: int, function: Callable[..., None], terminal: int, *arguments: str) -> None:
    """`function(terminal, *arguments)`, with this process's environment and output, and failing as it does."""
    with socket.socket(socket.AF_UNIX) as server:
        folder, role = os.environ.get(_FOLDER), _role(stage, threads)
        if not (folder and role) or server.connect_ex(f"{folder}/{role}"):
            return function(terminal, *arguments)
        name = f"{function.__module__}:{function.__name__}"
        request = {"function": name, "arguments": arguments, "environment": dict(os.environ)}
        socket.send_fds(server, [b"\0"], [sys.stderr.fileno(), terminal])
        server.sendall(f"{json.dumps(request)}\n".encode())
        answer = server.recv(16)
    if not answer:
        stop("the process that started this job was killed. Run the same command again.")
    if (status := int(answer)) < 0:
        stop(f"the job ended with the signal {-status} ({signal.strsignal(-status)})")
    if status:
        sys.exit(status)


def _role(stage: str, threads: int) -> str | None:
    """A library reads its number of threads when it is imported."""
    if threads > 1:
        return None
    return "drawing" if stage == "figures" else "computing"
