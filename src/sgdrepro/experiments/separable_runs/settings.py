"""What a config may say of these experiments, and the jobs that follow from it."""

import math
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from sgdrepro.experiments.separable_runs import Kind
from sgdrepro.pipeline.jobs import Job, call
from sgdrepro.pipeline.sections import (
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
    Variant,
    Variation,
    allowing,
    expand,
    one_of,
    problem,
)
from sgdrepro.references import lazy
from sgdrepro.separable import cases
from sgdrepro.separable.batches import SAMPLINGS
from sgdrepro.separable.cases import Case, DataSettings
from sgdrepro.separable.losses import LOSSES

if TYPE_CHECKING:
    from sgdrepro.experiments.separable_runs import control_step, data_step, gather, steps
    from sgdrepro.separable.controls import Control
else:
    control_step = lazy("sgdrepro.experiments.separable_runs.control_step")
    data_step = lazy("sgdrepro.experiments.separable_runs.data_step")
    gather = lazy("sgdrepro.experiments.separable_runs.gather")
    steps = lazy("sgdrepro.experiments.separable_runs.steps")


def _known_loss(name: Any) -> Any:
    try:
        LOSSES[name if isinstance(name, str) else ""]
    except KeyError:
        known = [
            key + f"({', '.join(f'{o}=…' for o in loss.options)})" * bool(loss.options) for key, loss in LOSSES.items()
        ]
        raise problem(f"must be one of {', '.join(known)}, not {name!r}") from None
    return name


LossName = Annotated[str, BeforeValidator(_known_loss), Field(examples=list(LOSSES))]


def _well_formed(data: str | list[list[float]]) -> str | list[list[float]]:
    if isinstance(data, str) and len(set(data.split("_"))) < len(data.split("_")):
        raise problem("the two classes must differ")
    if isinstance(data, list) and (len({len(point) for point in data}) != 1 or not any(map(any, data))):
        raise problem("the points must have one length, and not all be zero")
    return data


_DATA_NAMES = r"^(figure2|generic|overlap|random_[0-9]{1,4}|breast_cancer|iris_[0-2]_[0-2]|digits_[0-9]_[0-9])$"
Data = Annotated[
    Annotated[str, Field(pattern=_DATA_NAMES)] | list[list[Number]],
    AfterValidator(_well_formed),
    allowing(
        "figure2, generic, overlap, random_NUMBER, breast_cancer, iris_A_B or digits_A_B with two different classes, "
        "or a list of points of one length, each times its label"
    ),
]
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


def training_of(variant: Variant[Training], data_set: int = 0) -> cases.Training:
    setup = variant.setup
    return cases.Training(
        loss=setup.loss,
        step=setup.step,
        step_unit=setup.step_unit,
        batch_size=setup.batch_size,
        sampling=setup.sampling,
        momentum=setup.momentum,
        decay=setup.decay,
        averaged=setup.averaged,
        steps=setup.steps,
        start=setup.start,
        group=variant.group,
        varied=variant.varied,
        set=data_set,
    )


class Curves(Experiment, Setup):
    """What the sweeps and the lemmas have in common."""

    curves: Annotated[dict[Name, Curve], Field(min_length=1)] = Field(default_factory=lambda: {"sgd": Curve()})
    replications: Count = 5

    @model_validator(mode="after")
    def _check_cases(self) -> "Curves":
        for variant in expand(self, "curves", Setup):
            if variant.setup.holdout and variant.setup.validation_noise:
                raise problem("cannot be set together with holdout", "validation_noise")
        return self

    def cases_and_data(self, context: Context) -> tuple[dict[str, Case], Job[Any]]:
        """The cases, and the job that loads each of their data sets once."""
        found: dict[str, Case] = {}
        sets: list[DataSettings] = []
        for variant in expand(self, "curves", Setup):
            setup = variant.setup
            data = DataSettings(
                data=setup.data, scale=setup.scale, holdout=setup.holdout, validation_noise=setup.validation_noise
            )
            if data not in sets:
                sets.append(data)
            found[variant.id] = Case(**training_of(variant, sets.index(data)), **data)
        return found, Job("data", context.name, call(data_step.load, sets=sets, seed=context.seed, name=context.name))


# The runs that each kind's claims need beside its own.
_CONTROLS: "dict[str, list[Control]]" = {
    "separable_rates": ["not_separable", "probit", "trapped"],
    "separable_sweep": ["not_separable", "probit"],
    "separable_steps": ["not_separable"],
    "separable_dynamics": ["decaying"],
}


class SeparableRuns(Curves):
    """Any variants of SGD on any data. The kinds differ in their notebook and their claims."""

    kind: Kind

    def result(self, context: Context) -> Job[Any]:
        cases, data = self.cases_and_data(context)
        each = sum(case.steps * (4 if case.batch_size == "all" else case.batch_size) * 3e-8 for case in cases.values())
        runs = []
        for first, stop in context.split(self.replications, each):
            step = call(
                steps.weights,
                cases=cases,
                replications=[first, stop],
                seed=context.seed,
                name=context.name,
                data=data.output,
            )
            seconds = each * (stop - first)
            runs.append(Job("runs", f"{context.name}.{first}", step, 1 + seconds, minutes=10 + math.ceil(seconds / 6)))
        outputs = [run.output for run in runs]
        controls = None
        if wanted := _CONTROLS.get(self.kind):
            control = call(
                control_step.run, cases=cases, wanted=wanted, seed=context.seed, name=context.name, data=data.output
            )
            controls = Job("runs", f"{context.name}.controls", control, seconds=0.7).output
        summaries = call(
            gather.gather, about=self.about(context), cases=cases, data=data.output, runs=outputs, controls=controls
        )
        memory = context.memory_mb(self.replications * 4e6)  # the margins of one case, at every checkpoint
        return Job("bounds", context.name, summaries, mem_mb=memory)


EXPERIMENTS = (SeparableRuns,)
