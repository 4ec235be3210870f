"""All the jobs that a config asks for, and what is published from them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sgdrepro.pipeline.config import Config
from sgdrepro.pipeline.jobs import Job
from sgdrepro.pipeline.outside import local_data, with_places
from sgdrepro.pipeline.project import ROOT
from sgdrepro.pipeline.settings.common import Context

PAPER_PAGES = ("robust", "separable", "network")  # the report copies their tables of inferred settings


@dataclass(frozen=True)
class Chain:
    """The jobs at which one experiment ends."""

    result: Job
    figure: Job
    claims: Job | None


class Plan:
    def __init__(self, config: Config) -> None:
        self.config = config
        # Experiments outside `run` are planned too, since each is a target by name.
        self.chains = {name: self._chain(name) for name in config.experiments}
        self.local_data = {name: local_data(name, chain.result) for name, chain in self.chains.items()}
        # The resolved config as it is published: it says nowhere where the user's files lie.
        self.settings = config.resolved()
        self.settings["experiments"] = {
            name: with_places(settings, self.local_data[name])
            for name, settings in self.settings["experiments"].items()
        }
        selected = [self.chains[name] for name in config.selected]
        self.ledger = Job(
            "ledger", "claims", "ledger:merge", inputs={"parts": [c.claims for c in selected if c.claims]}
        )
        figures = [chain.figure for chain in selected]
        evidence = _with_needs([*figures, self.ledger])
        libraries = {name: version for job in evidence for name, version in job.sources.libraries.items()}
        self.report = Job(
            "report",
            "report",
            "report:write",
            params={
                "config": self.settings,
                "libraries": dict(sorted(libraries.items())),
                "keys": {name: self.chains[name].result.key for name in config.selected},
            },
            inputs={"ledger": self.ledger, "figures": figures},
            files={paper: ROOT / "docs" / f"{paper}.md" for paper in PAPER_PAGES},
        )
        self.jobs = _with_needs([self.report, *(chain.figure for chain in self.chains.values())])

    def needs(self, name: str | None = None) -> list[Job]:
        """The jobs behind one experiment's figure, or behind the whole run."""
        return _with_needs([self.chains[name].figure if name else self.report])

    def publication(self, output: Path, name: str | None = None) -> dict[str, Any]:
        """What `pipeline.publication` needs to publish one experiment's figure, or the whole run."""
        items: list[tuple[Job, str | None]] = []
        for experiment in [name] if name else self.config.selected:
            chain = self.chains[experiment]
            items += [(chain.result, f"arrays/{experiment}.npz"), (chain.figure, None)]
        if not name:
            items += [(self.ledger, "claims.json"), (self.report, None)]
        return {
            "output": str(output),
            "config": self.settings,
            "whole_run": not name,
            "current_keys": sorted(job.key for job in self.jobs),
            "items": [{"artifact": job.path, "key": job.key, "file": file} for job, file in items],
        }

    def _chain(self, name: str) -> Chain:
        config, experiment = self.config, self.config.experiments[name]
        result = experiment.result(Context(name, config.seed, config.execution))
        figure = Job(
            "figures",
            name,
            "figure:render",
            params={"name": name, "style": config.style.model_dump(mode="json")},
            inputs={"result": result},
            files={"notebook": ROOT / "notebooks" / f"{experiment.kind}.py"},
            mem_mb=450,
        )
        step = experiment.claims_step
        return Chain(result, figure, Job("claims", name, step, inputs={"result": result}) if step else None)


def _with_needs(jobs: list[Job]) -> list[Job]:
    return list({needed.path: needed for job in jobs for needed in job.lineage()}.values())
