"""The processes on standby, with callers like a rule's script."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from workflow.support import ended

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="only Linux has them")]

JOBS = """
import os, pathlib, signal, sys, time

def describe(terminal, word):
    loaded = "numba" in sys.modules, "sgdrepro.records" in sys.modules
    import numpy.random
    print(word, os.environ["MINE"], *loaded, numpy.random.rand(), flush=True)
    os.write(terminal, b"announced\\n")

def fail(terminal):
    sys.exit(3)

def crash(terminal):
    os.kill(os.getpid(), signal.SIGKILL)

def linger(terminal):
    try:
        pathlib.Path("started").write_text(str(os.getppid()))
        time.sleep(300)
    finally:
        pathlib.Path("cleaned").touch()
"""
CALLER = """
import os, sys, jobs
from sgdrepro.workflow import standby
threads, name, *arguments = sys.argv[1:]
terminal = os.dup(1)
os.dup2(2, 1)
standby.call("runs", int(threads), getattr(jobs, name), terminal, *arguments)
"""
RUN = """
import os, sys, types
from sgdrepro.workflow import standby
standby.start([types.SimpleNamespace(stage="runs", threads=1)] * 3)
print(os.environ["SGDREPRO_STANDBY"], flush=True)
sys.stdin.read()
"""


@pytest.fixture
def run(tmp_path):
    """A run that has started its standby. Its `caller` starts a job."""
    (tmp_path / "jobs.py").write_text(JOBS)
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    options = dict(cwd=tmp_path, text=True, stdout=subprocess.PIPE, start_new_session=True)
    with ended(subprocess.Popen([sys.executable, "-c", RUN], env=environment, stdin=subprocess.PIPE, **options)) as run:
        run.folder = Path(run.stdout.readline().strip())
        environment |= {"SGDREPRO_STANDBY": str(run.folder), "MINE": "its own"}
        run.caller = lambda *words: subprocess.Popen(
            [sys.executable, "-c", CALLER, *words], env=environment, stderr=subprocess.PIPE, **options
        )
        yield run
        run.communicate(timeout=60)
    assert not run.folder.exists()


def wait_for(path):
    deadline = time.monotonic() + 120
    while not (path.exists() and (path.name != "started" or path.read_text())):
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_job_has_the_libraries_and_otherwise_what_its_caller_has(run):
    outputs = [run.caller("1", "describe", "é").communicate() for _ in range(2)]
    for terminal, log in outputs:
        assert terminal == "announced\n" and log.startswith("é its own True False 0.")
    assert outputs[0] != outputs[1]  # their unseeded draws
    assert run.caller("2", "describe", "alone").communicate()[1].startswith("alone its own False False")


def test_a_failure_reaches_the_caller_and_spares_the_next_job(run):
    failed, crashed, next_one = (run.caller("1", *words) for words in (["fail"], ["crash"], ["describe", "next"]))
    assert failed.communicate() == ("", "") and failed.returncode == 3
    assert "signal 9" in crashed.communicate()[1] and crashed.returncode == 1
    assert next_one.communicate()[1].startswith("next its own True")


def test_a_job_ends_in_order_when_its_caller_is_killed(run, tmp_path):
    with run.caller("1", "linger") as caller:
        wait_for(tmp_path / "started")
        caller.kill()
        wait_for(tmp_path / "cleaned")
    assert run.caller("1", "describe", "next").communicate()[1].startswith("next its own True")


def test_without_its_standby_a_running_job_fails_and_a_later_one_runs_alone(run, tmp_path):
    with run.caller("1", "linger") as caller:
        wait_for(tmp_path / "started")
        os.kill(int((tmp_path / "started").read_text()), signal.SIGKILL)
        assert "was killed" in caller.communicate(timeout=60)[1] and caller.returncode == 1
    assert (tmp_path / "cleaned").exists()
    assert run.caller("1", "describe", "next").communicate()[1].startswith("next its own False")
