"""Experiments on separable data."""

import json
import math
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, Field, model_validator

from sgdrepro.pipeline.jobs import Job
from sgdrepro.pipeline.settings.common import (
    Context,
    Count,
    Experiment,
    Index,
    Name,
    NonNegative,
    Number,
    Positive,
    Section,
    Share,
    Variation,
    allowing,
    expand,
    one_of,
    problem,
)
from sgdrepro.separable.batches import SAMPLINGS
from sgdrepro.separable.losses import LOSSES

DATA_KEYS = ("data", "scale", "holdout", "validation_noise")


def _well_formed(data: str | list[list[float]]) -> str | list[list[float]]:
    if isinstance(data, str) and len(set(data.split("_"))) < len(data.split("_")):
        raise problem("the two classes must differ")
    if isinstance(data, list) and (len({len(point) for point in data}) != 1 or not any(map(any, data))):
        raise problem("the points must have one length, and not all be zero")
    return data


Data = Annotated[
    Annotated[str, Field(pattern=r"^(figure2|generic|overlap|breast_cancer|iris_[0-2]_[0-2]|digits_[0-9]_[0-9])$")]
    | list[list[Number]],
    AfterValidator(_well_formed),
    allowing(
        "figure2, generic, overlap, breast_cancer, iris_A_B or digits_A_B with two different classes, "
        "or a list of points of one length, each times its label"
    ),
]
LossName: Any = one_of(*LOSSES)
StepUnit: Any = one_of("absolute", "eq4", "smoothness")
Sampling: Any = Annotated[
    Literal[SAMPLINGS] | list[list[Index]],
    allowing(f"{', '.join(SAMPLINGS)}, or a partition such as [[0, 2], [1, 3]]"),
]


class Training(Section):
    """How SGD runs, on any data."""

    loss: LossName = "logistic"
    step: Positive = 1
    """The step η on the summed gradient, in units of `step_unit`."""
    step_unit: StepUnit = "smoothness"
    """`absolute`; `eq4`, the largest step that Theorem 1 covers; or `smoothness`, 1/(β σmax²)."""
    batch_size: Annotated[Count | Literal["all"], allowing("a whole number from 1 on, or `all` for GD")] = 1
    sampling: Sampling = "reshuffle"
    momentum: Share = 0
    decay: NonNegative = 0
    """The step at time t is η/t^decay."""
    averaged: bool = False
    steps: Count = 100_000
    start: list[Number] | None = None
    """w(0). By default zero."""


class Setup(Training):
    data: Data = "generic"
    scale: Positive = 1
    """Multiplies every point."""
    holdout: Share = 0
    """The share of points set aside for validation."""
    validation_noise: NonNegative = 0
    """Validate on noisy copies of the points instead, with this standard deviation in units of the margin."""


class Curve(Variation, Setup):
    pass


class SeparableRuns(Experiment, Setup):
    """Any variants of SGD on any data. The kinds differ in their notebook and their claims."""

    kind: Literal[
        "separable_sweep",
        "separable_dynamics",
        "separable_rates",
        "separable_steps",
        "separable_lemmas",
        "separable_validation",
    ]
    curves: Annotated[dict[Name, Curve], Field(min_length=1)] = Field(default_factory=lambda: {"sgd": Curve()})
    replications: Count = 5
    claims_step: ClassVar[str | None] = "separable_claims:judge"

    @model_validator(mode="after")
    def _check_cases(self) -> "SeparableRuns":
        for _, case in expand(self, "curves", Setup):
            if case["holdout"] and case["validation_noise"]:
                raise problem("cannot be set together with holdout", "validation_noise")
        return self

    def result(self, context: Context) -> Job:
        cases = dict(expand(self, "curves", Setup))
        sets: dict[str, int] = {}
        for case in cases.values():
            recipe = {key: case[key] for key in DATA_KEYS}
            case["set"] = sets.setdefault(json.dumps(recipe), len(sets))
        names = {"seed": context.seed, "name": context.name}
        data = Job("data", context.name, "separable_data:load", {"recipes": list(map(json.loads, sets)), **names})
        about = {"about": self.about(context), "cases": cases}

        if self.kind == "separable_lemmas":
            memory = context.memory_mb(max(24 * case["steps"] * _values(case) for case in cases.values()))
            run = Job(
                "runs", context.name, "separable_runs:lemmas", {"cases": cases, **names}, {"data": data}, mem_mb=memory
            )
            return Job("bounds", context.name, "separable_results:lemmas", about, {"run": run})

        seconds = sum(
            case["steps"] * (4 if case["batch_size"] == "all" else case["batch_size"]) * 4e-8 for case in cases.values()
        )
        runs = [
            Job(
                "runs",
                f"{context.name}.{first}",
                "separable_runs:weights",
                {"cases": cases, "replications": [first, stop], **names},
                {"data": data},
                minutes=10 + math.ceil(seconds * (stop - first) / 6),
            )
            for first, stop in context.split(self.replications, seconds)
        ]
        memory = context.memory_mb(self.replications * 4e6)  # the margins of one case, at every checkpoint
        return Job(
            "bounds", context.name, "separable_results:curves", about, {"data": data, "runs": runs}, mem_mb=memory
        )


def _values(case: dict[str, Any]) -> int:
    """Points and columns together; for a data set of scikit-learn's, at most."""
    data = case["data"]
    return len(data) + len(data[0]) if isinstance(data, list) else {"generic": 9, "figure2": 18}.get(data, 600)
