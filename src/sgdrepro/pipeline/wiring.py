"""What the Snakefile and its rules ask of a plan."""

import gc
import os
import shutil
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from sgdrepro.errors import UserError
from sgdrepro.pipeline import guard, store
from sgdrepro.pipeline.config import load_config, output_folder
from sgdrepro.pipeline.config_file import check_text
from sgdrepro.pipeline.jobs import Job
from sgdrepro.pipeline.plan import Plan
from sgdrepro.pipeline.project import CACHE
from sgdrepro.publish.packing_list import packing_list


class Wiring:
    def __init__(self, workflow: Any, overrides: dict[str, Any]) -> None:
        given = workflow.config_settings
        gc.freeze()  # Snakemake's imports hold no garbage, and searching them would slow the exit
        _limit_to_processors(workflow)
        try:
            for file in given.configfiles:
                check_text(file)
            config = load_config(overrides)
            self.output = output_folder(config, given.configfiles, has_flags=bool(given.config))
            if self.output.exists() and not self.output.is_dir():
                raise UserError(f"config: output: {self.output} is a file, and must be a folder")
            self.plan = Plan(config)
            self._jobs = {(job.stage, job.id): job for job in self.plan.jobs}
            # Cluster jobs read the Snakefile again, while the main process holds the lock.
            if workflow.is_main_process:
                dry_run = workflow.output_settings.dryrun
                if not dry_run:
                    guard.lock_cache()
                    guard.tie_bytecode_to_content()
                guard.discard_damaged((Path(job.path) for job in self.plan.jobs), dry_run=dry_run)
            self._earlier_bundle = _identity(self.output / "bundle.zip")
        except (UserError, OSError) as error:
            sys.exit(f"error: {error}")

    def inputs(self, stage: str) -> Callable[[Any], list[str]]:
        def paths(wildcards: Any) -> list[str]:
            job = self._job(stage, wildcards)
            needed = [parent.path for parent in job.parents]
            # Snakemake would rerun a finished job when a lost input is replaced, although its key stands.
            return list(filter(os.path.exists, needed)) if Path(job.path).exists() else needed

        return paths

    def threads(self, stage: str) -> Callable[[Any], int]:
        return lambda wildcards: self._job(stage, wildcards).threads

    def resources(self, stage: str) -> dict[str, Callable[[Any], int]]:
        return {
            "mem_mb": lambda wildcards: self._job(stage, wildcards).mem_mb,
            # The same again, for the total in profiles/default. A total on `mem_mb` would also cap a cluster's jobs.
            "local_mb": lambda wildcards: self._job(stage, wildcards).mem_mb,
            "processors": self.threads(stage),
            "runtime": lambda wildcards: self._job(stage, wildcards).minutes,
            "gpu": lambda wildcards: self._job(stage, wildcards).gpus,
        }

    def artifacts(self, name: str | None = None) -> list[str]:
        """All that a figure, or the whole run, rests on: Snakemake would not replace a lost intermediate."""
        return [job.path for job in self.plan.needs(name)]

    def publication_spec(self, name: str | None = None) -> str:
        return f"{CACHE}/specs/publish/{name or 'all'}.json"

    def write_specs(self) -> None:
        """Put on disk what each job will read."""
        specs = {job.spec_path: job.spec() for job in self.plan.jobs}
        for name in [None, *self.plan.chains]:
            specs[self.publication_spec(name)] = self.plan.publication(self.output, name)
        specs[self.publication_spec("bundle")] = self.plan.publication(self.output) | packing_list(self.plan)
        try:
            for path, content in zip(map(Path, specs), map(store.to_json, specs.values()), strict=True):
                if not path.exists() or path.read_bytes() != content:
                    store.write(path, content)
        except OSError as error:
            sys.exit(f"error: {error}")

    def summary(self) -> str:
        """The last lines of a run."""
        bundle = self.output / "bundle.zip"
        if not bundle.exists() or _identity(bundle) == self._earlier_bundle:
            return self._published()
        return f"{self._published()}\nBundle:  {bundle} ({bundle.stat().st_size / 1e6:.1f} MB)"

    def _published(self) -> str:
        record = self.output / "run.json"
        files = store.load(record)["files"] if record.exists() else {}
        if files.get("report.html", {}).get("key") != self.plan.report.key:
            return f"Published into {self.output}/" if files else ""
        counts = Counter(claim["verdict"] for claim in store.load(self.output / "claims.json")["claims"])
        verdicts = ", ".join(f"{count} {verdict.replace('_', ' ')}" for verdict, count in counts.most_common())
        return (
            f"\nFigures: {len(self.plan.config.selected)}, in {self.output}/\n"
            f"Claims:  {verdicts}\n"
            f"Report:  {self.output / 'report.html'}"
        )

    def advice(self) -> str:
        """The last lines of a failed run. A full disk leaves the job's own log empty."""
        full = shutil.disk_usage(CACHE).free < 10**7
        cause = f"The disk that holds {CACHE}/ is full; `sgdrepro cache --prune` may free some.\n" * full
        return f"{cause}Finished jobs are kept: once the cause is mended, the same command continues."

    def _job(self, stage: str, wildcards: Any) -> Job:
        if (stage, wildcards.job) not in self._jobs:
            sys.exit(f"error: {wildcards.job} is no job of this config and source. Did either change in mid-run?")
        return self._jobs[stage, wildcards.job]


def drop_idle_rate_limit(workflow: Any) -> None:
    """Snakemake's default of 100 jobs a second never binds locally, but its timer delays the exit by a second."""
    limit = workflow.scheduling_settings.max_jobs_per_timespan
    if workflow.resource_settings.nodes is None and limit and (limit.max_jobs, limit.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None


def _limit_to_processors(workflow: Any) -> None:
    """More local jobs than processors only evict each other's data from the processor's cache."""
    resources = workflow.resource_settings
    if resources.nodes is None and "processors" not in workflow.global_resources:
        available = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
        workflow.register_resource("processors", available)


def _identity(path: Path) -> tuple[int, int] | None:
    """Changes whenever the file is written again."""
    return (path.stat().st_ino, path.stat().st_mtime_ns) if path.exists() else None
