"""What makes the cache safe to use: one run at a time, and no artifact that differs from its receipt."""

import fcntl
import os
import py_compile
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib.util import cache_from_source
from pathlib import Path

from sgdrepro.errors import UserError
from sgdrepro.pipeline import store
from sgdrepro.pipeline.project import CACHE, PACKAGE
from sgdrepro.pipeline.sources import checksum

_CHECKED_HASH = 0b11  # the flags of a .pyc file, PEP 552


@cache
def lock_cache() -> None:
    """Wait for other runs, then hold the cache until this process ends, however it ends."""
    CACHE.mkdir(exist_ok=True)
    descriptor = os.open(CACHE / ".lock", os.O_CREAT | os.O_RDWR, 0o666)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        print(f"Another run is using {CACHE}/. Waiting for it to end…", file=sys.stderr, flush=True)
        fcntl.flock(descriptor, fcntl.LOCK_EX)
    for leftover in CACHE.glob(f"*/.*{store.PARTIAL}"):
        leftover.unlink(missing_ok=True)


def tie_bytecode_to_content() -> None:
    """Python trusts a .pyc whose source kept its size and timestamp, and would run old code under a new key."""
    for source in PACKAGE.rglob("*.py"):
        with suppress(OSError):  # not compiled yet, or installed read-only and so not edited
            if Path(cache_from_source(source)).read_bytes()[4:5] != bytes([_CHECKED_HASH]):
                py_compile.compile(str(source), invalidation_mode=py_compile.PycInvalidationMode.CHECKED_HASH, quiet=2)


def is_intact(artifact: Path) -> bool:
    try:
        return store.load(store.receipt_of(artifact))["sha256"] == checksum(artifact)
    except (OSError, ValueError, KeyError, AttributeError):
        return False


def checked(artifact: Path) -> Path:
    """The artifact, unless it was damaged after the check at the start of the run."""
    if not is_intact(artifact):
        raise UserError(f"{artifact} does not match its checksum. The same command recomputes it.")
    return artifact


def discard_damaged(artifacts: Iterable[Path], *, dry_run: bool) -> None:
    for artifact in artifacts:
        if artifact.exists() and not is_intact(artifact):
            fate = "a real run discards it" if dry_run else "it is discarded, and recomputed when needed"
            print(f"{artifact} does not match its checksum: {fate}.", file=sys.stderr)
            if not dry_run:
                artifact.unlink()


def edited(path: Path) -> UserError:
    return UserError(f"{path} changed during the run, so nothing was stored. Run the same command again.")
