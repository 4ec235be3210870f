"""A process that imports some libraries once, and forks itself for each job that is handed to it.

It runs as a script and imports nothing of sgdrepro, so that each job reads the source that its key was made from.
Its arguments are a listening socket's descriptor and the libraries, each a module or a script that imports some.
It ends when its standard input and its jobs have.
"""

import ctypes
import gc
import json
import multiprocessing
import os
import pkgutil
import runpy
import signal
import socket
import sys
import tempfile
from contextlib import chdir, suppress
from importlib import import_module
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import TypedDict

_IDLE_SECONDS = 4  # then it gives its memory back, and imports again for the next job
_PR_SET_PDEATHSIG = 1
_RUN = 0  # standard input, which the run holds open


class Request(TypedDict):
    """With it come descriptors of the job's log and of the terminal. The latter is the function's first argument."""

    function: str
    arguments: list[str]
    environment: dict[str, str]


def main(descriptor: str, *libraries: str) -> None:
    listener = socket.socket(fileno=int(descriptor))
    if _RUN in wait([_RUN, listener]):
        return
    _load(libraries, Path(listener.getsockname()).parent)
    jobs: dict[socket.socket, BaseProcess] = {}
    heard: list[int | socket.socket] = [_RUN, listener]  # and each caller, until it is gone
    while heard or jobs:
        ready = wait([*heard, *(job.sentinel for job in jobs.values())], None if jobs else _IDLE_SECONDS)
        if not ready:
            os.execv(sys.executable, sys.orig_argv)
        for caller, job in list(jobs.items()):
            if caller in heard and (caller in ready or job.sentinel in ready):
                heard.remove(caller)
            if job.sentinel in ready:
                _answer(caller, jobs.pop(caller))
            elif caller in ready:  # it says nothing after its request, so it has been stopped
                job.terminate()
        if _RUN in ready:
            heard = heard[2:]
            listener.close()
        elif listener in ready:
            heard += _accept(listener, jobs)


def _load(libraries: tuple[str, ...], empty_folder: Path) -> None:
    gc.disable()
    (empty_folder / "matplotlibrc").touch()  # it comes before the user's own
    with chdir(empty_folder), suppress(Exception):  # a job that needs a broken library will say so
        for name in libraries:
            runpy.run_path(name) if name.endswith(".py") else import_module(name)
        if numba := sys.modules.get("numba"):
            numba.njit(lambda: 0)()  # it imports half of itself only now
    gc.freeze()
    gc.enable()


def _accept(listener: socket.socket, jobs: dict[socket.socket, BaseProcess]) -> list[socket.socket]:
    """Start a job. Returns its caller, unless that was stopped in mid-request."""
    caller, _ = listener.accept()
    _, descriptors, _, _ = socket.recv_fds(caller, 1, 2)
    with caller.makefile("rb") as stream:
        line = stream.readline()
    if is_whole := line.endswith(b"\n"):
        arguments = (json.loads(line), descriptors, [listener, caller, *jobs])
        jobs[caller] = multiprocessing.get_context("fork").Process(target=_work, args=arguments)
        jobs[caller].start()
    for descriptor in descriptors:
        os.close(descriptor)
    return [caller] * is_whole


def _work(request: Request, descriptors: list[int], inherited: list[socket.socket]) -> None:
    """Become what the caller is."""
    for connection in inherited:
        connection.close()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGTERM))  # if the server is killed
    log, terminal = descriptors
    for stream in (sys.stdout, sys.stderr):
        os.dup2(log, stream.fileno())
    for name in os.environ.keys() - request["environment"].keys():
        del os.environ[name]
    os.environ.update(request["environment"])
    tempfile.tempdir = None
    if legacy := sys.modules.get("numpy.random"):
        legacy.seed()  # or every job of a plugin that draws without a seed would draw the same
    pkgutil.resolve_name(request["function"])(terminal, *request["arguments"])


def _answer(caller: socket.socket, job: BaseProcess) -> None:
    job.join()
    with caller, suppress(OSError):
        caller.sendall(f"{job.exitcode}\n".encode())
    job.close()


if __name__ == "__main__":
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C stops the callers, and so their jobs
    main(*sys.argv[1:])
