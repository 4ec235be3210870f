"""Timing, and the rows of the table."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple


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
