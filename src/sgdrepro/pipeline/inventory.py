"""What the cache holds, and which of it some configs still use."""

import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from sgdrepro.pipeline import guard, store
from sgdrepro.pipeline.jobs import SUFFIXES
from sgdrepro.pipeline.plan import Plan
from sgdrepro.pipeline.project import CACHE, WHEELS


@dataclass(frozen=True)
class Stored:
    path: Path
    state: Literal["used", "unused", "damaged"]
    size: int


def inventory(plans: Iterable[Plan]) -> list[Stored]:
    """Every artifact, stage by stage, and every checkpoint. One is used if any target of any plan needs it."""
    jobs = [job for plan in plans for job in plan.jobs]
    used = {Path(job.path) for job in jobs}
    resumable = {Path(job.unkeyed["checkpoint"]) for job in jobs if "checkpoint" in job.unkeyed}
    checkpoints = [
        Stored(path, "used" if path in resumable else "unused", path.stat().st_size)
        for path in sorted(CACHE.glob("checkpoints/*.npz"))
    ]
    artifacts = [
        Stored(
            path,
            "unused" if path not in used else "used" if guard.is_intact(path) else "damaged",
            path.stat().st_size,
        )
        for stage, suffix in SUFFIXES.items()
        for path in sorted((CACHE / stage).glob(f"*-{'[0-9a-f]' * 16}{suffix}"))
    ]
    return artifacts + checkpoints


def wheels_size() -> int:
    return sum(wheel.stat().st_size for wheel in WHEELS.glob("*/*.whl"))


def prune(stored: Iterable[Stored], *, keep_wheels: bool) -> None:
    """Delete what is not used, then the receipts, specs and logs that have no artifact."""
    for artifact in stored:
        if artifact.state != "used":
            artifact.path.unlink()
    for stage, suffix in SUFFIXES.items():
        kept = {store.receipt_of(path) for path in (CACHE / stage).glob(f"*{suffix}")}
        for receipt in set((CACHE / stage).glob(f"*{suffix}.receipt")) - kept:
            receipt.unlink()
        for path in [*(CACHE / "specs" / stage).glob("*.json"), *(CACHE / "logs" / stage).glob("*.log")]:
            if not (CACHE / stage / (path.stem + suffix)).exists():
                path.unlink()
    if not keep_wheels and WHEELS.is_dir():
        shutil.rmtree(WHEELS)
