"""All the jobs that a config asks for, and what is published from them."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from sgdrepro.pipeline.added import Uses, statement_jobs, with_claims
from sgdrepro.pipeline.config import Config, experiment_types
from sgdrepro.pipeline.families import families
from sgdrepro.pipeline.jobs import Job, call, with_needs
from sgdrepro.pipeline.outside import local_data, with_places
from sgdrepro.pipeline.sections import Context
from sgdrepro.publish.publication import Destination, Item, Publication
from sgdrepro.publish.report_job import report_files, report_job
from sgdrepro.references import lazy

if TYPE_CHECKING:
    from sgdrepro.pipeline import judging, notebook
    from sgdrepro.plugins import claims as added_claims
    from sgdrepro.publish import latex
else:
    added_claims = lazy("sgdrepro.plugins.claims")
    latex = lazy("sgdrepro.publish.latex")
    judging, notebook = lazy("sgdrepro.pipeline.judging"), lazy("sgdrepro.pipeline.notebook")


@dataclass(frozen=True)
class Chain:
    """The jobs at which one experiment ends."""

    result: Job[Any]
    figure: Job[dict[str, bytes]]
    verdicts: list[Job[Any]]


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
        selected = {name: self.chains[name] for name in config.selected}
        self.ledger = _ledger([job for chain in selected.values() for job in chain.verdicts], config)
        self.report = report_job(
            self.settings,
            self.ledger,
            results={name: chain.result for name, chain in selected.items()},
            figures=[chain.figure for chain in selected.values()],
        )
        # What a whole run publishes besides its experiments, each with the names that are known ahead.
        self._whole: dict[Job[Any], list[str]] = {
            self.ledger: ["claims.json"],
            self.report: report_files(self.settings),
        }
        if "tex" in config.style.formats:
            as_latex = Job("report", "latex", call(latex.ledger_files, ledger=self.ledger.output))
            self._whole[as_latex] = ["latex/claims.tex"]
        self.jobs = with_needs([*self.needs(), *(chain.figure for chain in self.chains.values())])

    def needs(self, name: str | None = None) -> list[Job[Any]]:
        """The jobs behind one experiment's figure, or behind the whole run."""
        return with_needs([self.chains[name].figure] if name else list(self._whole))

    def figure_files(self, name: str) -> list[str]:
        """What an experiment's notebook publishes."""
        formats = dict.fromkeys(["png", "csv", *self.config.style.formats])
        drawn = [f"latex/{name}.tex" if suffix == "tex" else f"{name}.{suffix}" for suffix in formats]
        return [*drawn, f"captions/{name}.txt", f"notebooks/{name}.ipynb"]

    def publication(self, destination: Destination, name: str | None = None) -> Publication:
        """Of one experiment's figure, or of the whole run."""
        published: list[tuple[Job[Any], list[str]]] = []
        for experiment in [name] if name else self.config.selected:
            chain = self.chains[experiment]
            published += [(chain.result, [f"arrays/{experiment}.npz"]), (chain.figure, self.figure_files(experiment))]
        if not name:
            published += self._whole.items()
        return Publication(
            destination=destination,
            config=self.settings,
            whole_run=not name,
            current_keys=sorted(job.key for job in self.jobs),
            artifacts=[Item(artifact=job.path, key=job.key, names=names) for job, names in published],
        )

    def _chain(self, name: str) -> Chain:
        experiment = self.config.experiments[name]
        context = Context(name, self.config.seed, self.config.execution)
        uses = Uses(self.config.loaded_plugins, experiment)
        result = uses.attach(experiment.result(context))
        draw = call(
            notebook.render,
            name=name,
            style=self.config.style.of_figure(name, is_alone=self.config.selected == [name]),
            result=result.output,
            notebook=self.config.own_notebook(name) or experiment.notebook_path(),
        )
        figure = Job("figures", name, draw, seconds=1.8, mem_mb=400, also_imports=experiment.result_modules())
        return Chain(result, figure, uses.verdicts(context, result, experiment.verdicts(context, result)))


def _ledger(verdicts: list[Job[Any]], config: Config) -> Job[dict[str, Any]]:
    judged = [family for family in families() if family.claims]
    claims: list[Any] = [family.claims for family in judged]
    kinds = [list(family.kinds) for family in judged]
    parts = [job.output for job in [*verdicts, *statement_jobs(config.loaded_plugins, config.seed)]]
    if not (claiming := with_claims(config.loaded_plugins, list(experiment_types()))):
        return Job("ledger", "claims", call(judging.merge, claims=claims, kinds=kinds, parts=parts), seconds=1.5)
    merge = call(judging.merge, claims=claims, kinds=kinds, parts=parts, added=added_claims.all_claims)
    return Job("ledger", "claims", merge, seconds=1.5, plugins=claiming)
