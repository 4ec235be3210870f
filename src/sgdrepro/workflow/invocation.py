"""One call of Snakemake: its config and plan, its targets, and what it says at the start and the end.

Of Snakemake's `workflow` it uses the settings, which are dataclasses of the documented API, and two public flags.
"""

import atexit
import gc
import json
import logging
import os
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from sgdrepro.bundle.packing_list import packing_list
from sgdrepro.errors import UserError, exit_on_failure
from sgdrepro.pipeline import guard
from sgdrepro.pipeline.config import RESERVED_NAMES, load_config, merge, output_folder
from sgdrepro.pipeline.config_file import anchored, read_settings
from sgdrepro.pipeline.jobs import SUFFIXES, Job, with_needs
from sgdrepro.publish.plan import Plan
from sgdrepro.publish.publication import BUNDLE, Destination
from sgdrepro.publish.report_job import report_files
from sgdrepro.terminal import write_any_letter
from sgdrepro.workflow import publishing, standby
from sgdrepro.workflow.publishing import Order
from sgdrepro.workflow.reasons import overview
from sgdrepro.workflow.summary import advice, summary
from sgdrepro.workflow.wiring import Wildcards, Wiring

# Publishing has no output that Snakemake may judge or delete, so its rule gives an account of what it did.
ACCOUNT = ".snakemake/published/{target}.txt"
# These count after `--config` alone, so that no config file that is passed around can carry them.
_SWITCHES = {"overwrite": False, "progress": True}


class Invocation:
    """A target is `all`, `bundle` or an experiment's name."""

    def __init__(self, workflow: Any, overrides: dict[str, Any], ancient: Callable[[str], Any]) -> None:
        gc.freeze()  # Snakemake's imports hold no garbage, and searching them would slow the exit
        write_any_letter()
        # For the processes that we start, as for this one: nothing is imported from the working folder.
        os.environ["PYTHONSAFEPATH"] = "1"
        # glibc would hand each freed array back to the system and fault it in again, which doubles some jobs' time.
        os.environ.update(MALLOC_TRIM_THRESHOLD_=str(1 << 28), MALLOC_MMAP_THRESHOLD_=str(1 << 25))
        self._workflow = workflow
        self._requested: dict[str, None] = {}
        self._damaged: list[Path] = []
        self._started = False
        self._close_display: Callable[[], None] = lambda: None
        with exit_on_failure():
            self._read_config(overrides)
            self.wiring = Wiring(self.plan, self._forced, ancient)
            if workflow.is_main_process:  # a cluster's jobs read the Snakefile again, while this process has the lock
                self._prepare_cache()

    @property
    def aliases(self) -> dict[str, str]:
        """Further names for the targets: each experiment's, and the paths of what is published."""
        files = dict.fromkeys(["claims.json", *report_files(self.plan.settings)], "all") | {BUNDLE: "bundle"}
        files |= {file: name for name in self.plan.chains for file in self.plan.figure_files(name) if "/" not in file}
        names = {name: name for name in self.plan.chains if name not in {*RESERVED_NAMES, *SUFFIXES}}
        return names | {(self.output / file).as_posix(): target for file, target in files.items()}

    def goal(self, target: str) -> Callable[[Wildcards], list[Any]]:
        """What a target asks for: its artifacts, and its publishing unless the folder is up to date."""

        @cache
        def paths() -> list[Any]:
            self._requested[target] = None
            self._lift_default_rate_limit()
            with exit_on_failure():
                needed = [Path(job.path) for job in self._needs(target)]
                complete = all(path.exists() and path not in self._damaged for path in needed)
                if complete and not self._forced() and publishing.is_done(self._order(target)):
                    atexit.register(self._end_idle_run)
                    # Snakemake would trace each artifact to its rule, only to find it there. With none, it runs a job.
                    is_reported = any(argument.startswith("--report") for argument in sys.argv)
                    return self._artifacts(target)[: 1 if self._is_executing() and not is_reported else None]
            return [*self._artifacts(target), ACCOUNT.format(target=target)]

        return lambda wildcards: paths()

    def artifacts(self, wildcards: Wildcards) -> list[Any]:
        return self._artifacts(wildcards.target)

    def order(self, wildcards: Wildcards) -> str:
        return json.dumps(self._order(wildcards.target))

    def forecast(self, wildcards: Wildcards) -> str:
        """For the end of a dry run."""
        return f"\n{text}" if self._workflow.output_settings.dryrun and (text := self._overview()) else ""

    def start(self, logger: logging.Logger) -> None:
        self._started = True
        with exit_on_failure():
            for target in self._requested:
                publishing.check_ahead(self._order(target))
        if text := self._overview():
            print(text, file=sys.stderr, flush=True)
        if self._workflow.local_exec:
            standby.start(self._jobs_to_run())
        shown = self._workflow.output_settings
        if self._switches["progress"] and not (shown.verbose or shown.printshellcmds):
            self._show_progress(logger)

    def succeed(self) -> None:
        self._close_display()
        print(summary(self.plan, self.output), _take_accounts(), sep="\n", end="", file=sys.stderr)

    def fail(self) -> None:
        self._close_display()
        print(advice(), file=sys.stderr)

    def _read_config(self, overrides: dict[str, Any]) -> None:
        given = self._workflow.config_settings
        files = [(read_settings(file), Path(file).parent) for file in given.configfiles]
        flags = dict(given.config or {})
        settings = {key: value for key, value in overrides.items() if not (key in _SWITCHES and key in flags)}
        self._switches = {name: _switch(name, flags.pop(name, default)) for name, default in _SWITCHES.items()}
        if {"plugins", "notebooks", "style"} & set(settings):
            # Snakemake has merged the files, and forgotten which one named what.
            for part, folder in [*files, (flags, Path())]:
                settings = merge(settings, anchored(part, folder))
        config = load_config(settings)
        self.output = output_folder(config, given.configfiles, has_flags=bool(flags))
        if self.output.exists() and not self.output.is_dir():
            raise UserError(f"config: output: {self.output} is a file, and must be a folder")
        self.plan = Plan(config)
        configs = list(map(str, given.configfiles))
        is_default = not config.output and self.output == Path("figures")
        self._destination = Destination(
            output=str(self.output),
            configs=[] if is_default else configs,
            inputs=sorted({*configs, *(str(path) for job in self.plan.jobs for path in job.files.values())}),
            overwrite=self._switches["overwrite"],
        )

    def _prepare_cache(self) -> None:
        dry_run = self._workflow.output_settings.dryrun
        if not dry_run:
            if self.plan.config.execution.lock:
                guard.lock_cache()
            guard.tie_bytecode_to_content()
            _take_accounts()  # of a run that was killed
        artifacts = [Path(job.path) for job in self.plan.jobs]
        self._damaged = guard.set_aside_damaged(artifacts, dry_run=dry_run)
        for artifact in () if dry_run else filter(guard.is_postdated, artifacts):
            artifact.touch()

    def _lift_default_rate_limit(self) -> None:
        """No run nears 100 jobs a second, but under any limit each job leaves a timer that reschedules every second.

        No flag lifts it. The setting exists once the graph is built, and is read after that.
        """
        settings = self._workflow.scheduling_settings
        limit = settings and settings.max_jobs_per_timespan
        if limit and (limit.max_jobs, limit.timespan) == (100, 1):
            settings.max_jobs_per_timespan = None

    def _order(self, target: str) -> Order:
        return Order(
            publication=self.plan.publication(self._destination, _experiment(target)),
            bundle=packing_list(self.plan) if target == "bundle" else None,
            lock=self.plan.config.execution.lock,
        )

    def _needs(self, target: str) -> list[Job[Any]]:
        return self.plan.needs(_experiment(target))

    def _artifacts(self, target: str) -> list[Any]:
        """All that a target rests on: Snakemake would not replace a lost intermediate."""
        return list(map(self.wiring.artifact, self._needs(target)))

    def _forced(self) -> set[str]:
        settings = self._workflow.dag_settings
        return {*SUFFIXES} if settings.forceall else set(map(str, settings.forcerun))

    def _requested_jobs(self) -> list[Job[Any]]:
        return list({job.path: job for target in self._requested for job in self._needs(target)}.values())

    def _jobs_to_run(self) -> list[Job[Any]]:
        return list(filter(self.wiring.will_run, self._requested_jobs()))

    def _cores(self) -> int:
        processors = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
        return int(min(self._workflow.resource_settings.cores or processors, processors))

    def _overview(self) -> str:
        return overview(self._requested_jobs(), self._cores())

    def _show_progress(self, logger: logging.Logger) -> None:
        from sgdrepro.workflow.display import Display

        jobs = {job.path: job for job in self._jobs_to_run()}
        experiments = {
            name: [jobs[job.path] for job in with_needs([chain.figure, *chain.verdicts]) if job.path in jobs]
            for name, chain in self.plan.chains.items()
        }
        display = Display(experiments, list(jobs.values()), self._cores())
        logger.addFilter(display)
        self._close_display = display.close

    def _is_executing(self) -> bool:
        return bool(self._workflow.execution_settings) and not self._workflow.output_settings.dryrun

    def _end_idle_run(self) -> None:
        """Snakemake calls no hook when it has nothing to do."""
        if self._is_executing() and not self._started:
            self._started = True
            self.succeed()


def _switch(name: str, value: object) -> bool:
    if str(value).lower() not in ("true", "false"):
        raise UserError(f"--config {name} must be true or false, not {value}")
    return str(value).lower() == "true"


def _take_accounts() -> str:
    """Read and remove them: Snakemake would not publish again while one exists."""
    told = ""
    for account in sorted(Path(ACCOUNT).parent.glob("*.txt")):
        told += account.read_text(encoding="utf-8")
        account.unlink()
    return told


def _experiment(target: str) -> str | None:
    return None if target in ("all", "bundle") else target
