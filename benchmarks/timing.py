"""Timing, and the rows of the table."""

import contextlib
import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import psutil


class Row(NamedTuple):
    work: str
    target: str
    measured: str
    met: bool | None  # None for a row that only shows a limit


def race(rounds: int = 9, **contenders: Callable[[], Any]) -> dict[str, float]:
    """Each contender's best time, in seconds. They take turns, so a noisy moment hits them alike."""
    best = dict.fromkeys(contenders, float("inf"))
    for _ in range(rounds):
        for name, contender in contenders.items():
            start = time.perf_counter()
            contender()
            best[name] = min(best[name], time.perf_counter() - start)
    return best


class Cost(NamedTuple):
    seconds: float
    gigabytes: float  # the peak of all processes' resident memory, in which a shared page counts for each
    distinct_gigabytes: float  # the same with each page counted once, where the system tells


def cost_of(command: Sequence[str], folder: Path, environment: Mapping[str, str], processors: int = 2) -> Cost:
    """Only Linux can limit the processors."""
    if sys.platform == "linux":
        command = ["taskset", "-c", ",".join(map(str, sorted(os.sched_getaffinity(0))[:processors])), *command]
    start, peak, distinct = time.perf_counter(), 0, 0
    with (folder / "log").open("w") as log:
        process = psutil.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
        while True:
            try:
                status = process.wait(timeout=0.5)
                break
            except (psutil.TimeoutExpired, subprocess.TimeoutExpired):
                with contextlib.suppress(psutil.Error):
                    held = [p.memory_full_info() for p in [process, *process.children(recursive=True)]]
                    peak = max(peak, sum(memory.rss for memory in held))
                    distinct = max(distinct, sum(getattr(memory, "pss", memory.rss) for memory in held))
    assert status == 0, (folder / "log").read_text()[-3000:]
    return Cost(time.perf_counter() - start, peak / 1e9, distinct / 1e9)
