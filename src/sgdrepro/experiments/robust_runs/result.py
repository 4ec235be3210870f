"""What `load_results` gives for these kinds, and the artifacts that it is gathered from."""

from collections.abc import Iterator
from dataclasses import field
from typing import Any

import numpy as np

from sgdrepro.experiments.robust_runs import Kind
from sgdrepro.pipeline.result import Result
from sgdrepro.records import Record, optional
from sgdrepro.robust.cases import Case, MethodSettings
from sgdrepro.robust.measured import Curves, Tuning


class MethodCurves(Curves):
    settings: MethodSettings  # as it ran, after tuning
    bounds: dict[str, np.ndarray] | None = optional()  # those that plugins put on its error, at `n`, by their ids
    bound_labels: dict[str, str] | None = optional()


class Tuned(Record):
    """What one tuning job found, by case and method."""

    cases: dict[str, dict[str, Tuning]]


class Errors(Record):
    """What one job measured in its replications, by case and method."""

    cases: dict[str, dict[str, MethodCurves]]
    tuning: dict[str, dict[str, Tuning]]


class SweepCase(Record):
    settings: Case
    meets_assumptions: bool
    effective_eta: float
    sharp_limit: float  # of n · error
    floor: float  # the error of least squares on the clean rows alone
    methods: dict[str, MethodCurves]
    tuning: dict[str, Tuning]


class SweepResult(Result):
    kind: Kind
    cases: dict[str, SweepCase]
    controls: dict[str, MethodCurves] = field(default_factory=dict)  # by case, a broken method that a claim needs
    further_l2: dict[str, MethodCurves] | None = optional()  # by case, many short runs that show its scatter

    def blocks(self) -> Iterator[dict[str, Any]]:
        for name, case in self.cases.items():
            varied = {key: case.settings[key] for key in case.settings.varied}
            # `n` counts steps here, so a varied number of rows takes another name.
            columns = {"rows" if key == "n" else key: self.cell(value) for key, value in varied.items()}
            for method, curves in case.methods.items():
                yield {
                    "case": name,
                    "panel": case.settings.group,
                    **columns,
                    "method": method,
                    "replication": np.arange(len(curves.error))[:, None],
                    "n": curves.n,
                    "error": curves.error,
                    "last": np.nan if curves.last is None else curves.last,
                }
