"""The real workflow, in a copy of the project, with nothing compiled or cached."""

import contextlib
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import Cost, Row, cost_of
from sgdrepro.pipeline.project import ROOT

PAPERS = ("robust", "separable", "network")


@contextlib.contextmanager
def fresh_copy() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        skipped = shutil.ignore_patterns(".*", "__pycache__", "results", "out", "figures")
        yield Path(shutil.copytree(ROOT, Path(folder, "project"), ignore=skipped))


def snakemake(project: Path, *arguments: str, cores: int = 8, processors: int = 2) -> Cost:
    command = [sys.executable, "-m", "snakemake", "--cores", str(cores), *arguments]
    environment = {"PYTHONPATH": str(project / "src"), "NUMBA_CACHE_DIR": str(project / "compiled")}
    return cost_of(command, project, os.environ | environment, processors)


def receipts(project: Path, stage: str = "*", name: str = "*") -> list[dict[str, float]]:
    return [json.loads(path.read_bytes()) for path in project.glob(f"results/{stage}/{name}.receipt")]


def whole_runs() -> Iterator[Row]:
    with fresh_copy() as project:
        cold, memory, _ = snakemake(project)
        yield Row("Default run, cold, two cores", "300 s", f"{cold:.0f} s", cold <= 300)
        largest = max(receipt["memory_mb"] for receipt in receipts(project))
        yield Row(
            "Its memory with `--cores 8`",
            "4 GB; 1 GB a job",
            f"{memory:.1f} GB; {largest} MB",
            memory < 4 and largest < 1000,
        )
        costs = {paper: sum(job["seconds"] for job in receipts(project, name=f"{paper}_*")) for paper in PAPERS}
        shares = ", ".join(f"{paper} {seconds:.0f} s" for paper, seconds in costs.items())
        yield Row("Its jobs, by paper, summed over both cores", "", shares, None)
        writing = sum(job["seconds"] for job in receipts(project, "report"))
        yield Row("Its report and article", "10 s", f"{writing:.1f} s, {writing / cold:.1%} of it", writing <= 10)
        size = sum(path.stat().st_size for path in project.glob("results/**/*") if path.is_file()) / 1e6
        yield Row("Its cache", "80 MB", f"{size:.0f} MB", size < 80)
        unchanged = min(snakemake(project)[0] for _ in range(3))
        yield Row("Nothing changed", "3 s", f"{unchanged:.1f} s", unchanged <= 3)
        with (project / "notebooks/robust_convergence.py").open("a") as notebook:
            notebook.write("\n# %% [markdown]\n# An edit.\n")
        edited = snakemake(project).seconds
        yield Row("One notebook edited", "10 s", f"{edited:.1f} s", edited <= 10)
        ledger = (project / "figures/claims.json").read_bytes()
    with fresh_copy() as project:
        quick = snakemake(project, "--configfile", "config/quick.yaml").seconds
        yield Row("Quick config, cold", "90 s", f"{quick:.0f} s", quick <= 90)
    with fresh_copy() as project:
        alone = snakemake(project, cores=1, processors=1).seconds
        assert (project / "figures/claims.json").read_bytes() == ledger
        yield Row("Two cores against one", "1.7×", f"{alone / cold:.2f}× ({alone:.0f} s on one)", alone / cold >= 1.7)


def scaling() -> Iterator[Row]:
    """The cost of a sweep's data and run jobs."""
    with fresh_copy() as project:

        def cost(n: int, replications: int) -> tuple[float, float]:
            shutil.rmtree(project / "results", ignore_errors=True)
            sweep = {"kind": "robust_sweep", "d": 50, "n": n, "replications": replications}
            (project / "sweep.json").write_text(json.dumps({"experiments": {"sweep": sweep}}))
            snakemake(project, "sweep", "--configfile", "sweep.json", cores=1)
            jobs = receipts(project, "data") + receipts(project, "runs")
            return sum(job["cpu_seconds"] for job in jobs), max(job["memory_mb"] for job in jobs)

        cost(1000, 1)  # compiles
        seconds, memory = cost(2_000_000, 2)
        for work, (longer, larger) in (("n", cost(20_000_000, 2)), ("the replications", cost(2_000_000, 20))):
            ratio, growth = longer / seconds, larger / memory
            measured = f"{ratio:.1f}× the time, {growth:.2f}× the memory"
            yield Row(
                f"Ten times {work}, one pass", "11× the time, the same memory", measured, ratio <= 11 and growth < 1.1
            )
