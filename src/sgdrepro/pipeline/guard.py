"""What makes the cache safe to use: one run at a time, and no artifact that differs from its receipt."""

import fcntl
import os
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from sgdrepro.pipeline import store
from sgdrepro.pipeline.project import CACHE
from sgdrepro.pipeline.sources import checksum


@cache
def lock_cache() -> None:
    """Wait for other runs, then hold the cache until this process ends, however it ends."""
    CACHE.mkdir(exist_ok=True)
    descriptor = os.open(CACHE / ".lock", os.O_CREAT | os.O_RDWR)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        print(f"Another run is using {CACHE}/. Waiting for it to end…", file=sys.stderr, flush=True)
        fcntl.flock(descriptor, fcntl.LOCK_EX)
    for leftover in CACHE.glob(f"*/.*{store.PARTIAL}"):
        leftover.unlink(missing_ok=True)


def is_intact(artifact: Path) -> bool:
    try:
        return store.load(store.receipt_of(artifact))["sha256"] == checksum(artifact)
    except (OSError, ValueError, KeyError, AttributeError):
        return False


def discard_damaged(artifacts: Iterable[Path], *, dry_run: bool) -> None:
    for artifact in artifacts:
        if artifact.exists() and not is_intact(artifact):
            print(f"{artifact} does not match its checksum: a real run recomputes it.", file=sys.stderr)
            if not dry_run:
                artifact.unlink()
