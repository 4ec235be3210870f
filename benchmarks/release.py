"""The last commit beside the first release, each cloned and installed as a newcomer would."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import Cost, Row, cost_of
from sgdrepro.pipeline.project import ROOT

RELEASE = "1db8263"
_NOT_A_NEWCOMERS = ("PYTHONPATH", "NUMBA_CACHE_DIR", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")


def clone(commit: str, folder: Path) -> Path:
    subprocess.run(["git", "clone", "--quiet", ROOT, folder], check=True)
    subprocess.run(["git", "checkout", "--quiet", "--detach", commit], cwd=folder, check=True)
    return folder


def run(project: Path, *command: str) -> Cost:
    environment = {name: value for name, value in os.environ.items() if name not in _NOT_A_NEWCOMERS}
    return cost_of(["./run", *command], project, environment | {"PIP_NO_CACHE_DIR": "1"})


def cold_run(project: Path, *arguments: str) -> Cost:
    """With no artifact and no compiled kernel."""
    for cache in (project / "results", project / ".snakemake", *project.glob("src/**/__pycache__")):
        shutil.rmtree(cache, ignore_errors=True)
    return run(project, "snakemake", "--cores", "8", *arguments)


def idle_seconds(*projects: Path) -> list[float]:
    """Each project's best of five. They take turns."""
    rounds = [[run(project, "snakemake", "--cores", "8").seconds for project in projects] for _ in range(5)]
    return [min(times) for times in zip(*rounds, strict=True)]


def compare_in(folder: Path) -> Iterator[Row]:
    old, new = clone(RELEASE, folder / "old"), clone("HEAD", folder / "new")
    installs = [run(project, "snakemake", "--version").seconds for project in (new, old)]
    yield _row("First `./run snakemake`, with an empty package cache", 0.5, *installs)

    before, now = cold_run(old), cold_run(new)
    yield _row("The whole default run, cold", 0.75, now.seconds, before.seconds)
    yield _row("Its peak memory with `--cores 8`", 1, now.gigabytes, before.gigabytes, "GB")
    yield _row("The same, with shared pages counted once", 1, now.distinct_gigabytes, before.distinct_gigabytes, "GB")
    yield _row("Nothing to do", 0.6, *idle_seconds(new, old))

    (new / "results").rename(folder / "default_results")
    shutil.copy(old / "config/config.yaml", new / "config/config.yaml")
    same_work = cold_run(new, "--config", "output=out/release")
    yield _row("The release's 17 experiments, cold, at its sizes", 0.5, same_work.seconds, before.seconds)

    yield Row("Adding the rest of the lock", "", f"{run(new, 'true').seconds:.0f} s", None)
    subprocess.run(["git", "checkout", "--quiet", "config"], cwd=new, check=True)
    shutil.rmtree(new / "results")
    (folder / "default_results").rename(new / "results")
    yield _row("Nothing to do, with all of the lock", 0.6, *idle_seconds(new, old))


def beside_the_release() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        yield from compare_in(Path(folder))


def _row(work: str, target: float, now: float, before: float, unit: str = "s") -> Row:
    measured = f"{now / before:.2f}× ({now:.3g} {unit} against {before:.3g} {unit})"
    return Row(work, f"{target:g}× the release", measured, now / before <= target)
