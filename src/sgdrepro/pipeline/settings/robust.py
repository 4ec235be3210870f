"""Experiments on robust regression."""

import inspect
import math
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, model_validator

from sgdrepro.pipeline.jobs import Job
from sgdrepro.pipeline.settings.common import (
    Context,
    Count,
    Experiment,
    Name,
    NonNegative,
    Number,
    Positive,
    Section,
    Share,
    Variation,
    allowing,
    expand,
    not_among,
    one_of,
    problem,
)
from sgdrepro.robust.baselines import BASELINES
from sgdrepro.robust.losses import LOSSES

Algorithm: Any = one_of(*LOSSES, *BASELINES)


class Component(Section):
    """A part of the outliers' law: one of `point`, `uniform` and `gaussian`."""

    weight: Positive = 1
    point: Number | None = None
    uniform: tuple[Number, Number] | None = None
    """Lowest and highest value."""
    gaussian: tuple[Number, NonNegative] | None = None
    """Mean and standard deviation."""

    @model_validator(mode="after")
    def _check(self) -> "Component":
        given = [law for law in (self.point, self.uniform, self.gaussian) if law is not None]
        if len(given) != 1 or (self.uniform and self.uniform[0] >= self.uniform[1]):
            raise problem("needs exactly one law")
        return self


OutlierLaw = Annotated[
    Literal["paper"] | Number | Annotated[list[Component], Field(min_length=1)],
    allowing(
        "`paper`, one number, or a list whose entries each have an optional `weight` and one of "
        "`point: VALUE`, `uniform: [LOW, HIGH]` and `gaussian: [MEAN, SD]`"
    ),
]
Covariance = Annotated[
    Literal["identity", "harmonic"] | Annotated[float, Field(ge=1, le=1e12)] | list[Positive],
    allowing("`identity`, `harmonic` (eigenvalues 1/k), a condition number from 1 to 1e12, or d positive eigenvalues"),
]


class Method(Section):
    algorithm: Algorithm = "l1"
    """A loss for averaged SGD, or a batch baseline."""
    step0: Positive | None = None
    """γ0 R². By default the experiment's."""
    tau: Positive = 1
    """The Huber threshold."""
    tau_from: Name | None = None
    """Another method: `tau` is then a multiple of that one's, tuned or not, and `step0` defaults to its."""
    constant_step: bool = False
    oracle: bool = False
    """Skip the corrupt rows."""
    options: dict[str, Positive] = Field(default_factory=dict)
    """A baseline's hyperparameters."""
    tune: dict[str, Annotated[list[Positive], Field(min_length=1)]] = Field(default_factory=dict)
    """A grid of `step0` and `tau`, or of a baseline's options, searched on replications of their own."""

    @model_validator(mode="after")
    def _check_hyperparameters(self) -> "Method":
        options = []
        if self.algorithm in BASELINES:
            parameters = inspect.signature(BASELINES[self.algorithm]).parameters.values()
            options = [parameter.name for parameter in parameters if parameter.kind is parameter.KEYWORD_ONLY]
        for section, known in (("options", options), ("tune", options or ["step0", "tau"])):
            for key in getattr(self, section):
                if key not in known:
                    raise problem(not_among(key, known or ["none, for SGD"]), section, key)
        if min([self.options.get("iterations", 1), *self.tune.get("iterations", [])]) < 1:
            raise problem("`iterations` must be at least 1")
        if self.tau_from and self.tune:
            raise problem("a method with `tau_from` takes its values from that method, and cannot be tuned", "tune")
        return self


class SinglePass(Section):
    """The model, and one pass of SGD over it."""

    d: Count = 10
    n: Count = 100_000
    sigma: Positive = 1
    eta: Share = 0.5
    """The share of corrupt rows."""
    outliers: OutlierLaw = "paper"
    covariance: Covariance = "identity"
    distance: Annotated[Positive | Literal["random"], allowing("a number above 0, or `random`")] = 1
    """‖θ0 − θ*‖. With `random`, θ* ~ N(0, I)."""
    tail_index: Positive | None = None
    """Makes the features heavy-tailed, with finite moments only below this order."""
    feature_mean: NonNegative = 0
    """‖E x‖."""
    dependence: Share = 0
    """The correlation between being corrupt and one direction of x."""
    step0: Positive = 2
    """γ0 R², where R² = tr H."""
    replications: Count = 16


class Setup(SinglePass):
    passes: Count = 1
    methods: Annotated[dict[Name, Method], Field(min_length=1)] = Field(default_factory=lambda: {"l1": Method()})


class BoundsPanel(Variation, SinglePass):
    pass


class Panel(Variation, Setup):
    title: str | None = None
    x: str | None = None
    """`n`, `effective_eta` or a varied key. By default the first varied key, or `n` if there is none."""

    @model_validator(mode="after")
    def _check_axis(self) -> "Panel":
        if self.x not in (None, *(known := ["n", "effective_eta", *self.vary])):
            raise problem(not_among(self.x, known, "values"), "x")
        return self


class _Sampled(Experiment):
    """Cases that share raw draws share a data job, and the run jobs that follow from it."""

    claims_step: ClassVar[str | None] = "robust_claims:judge"
    setup: ClassVar[type[Section]]

    @model_validator(mode="after")
    def _check_cases(self) -> "_Sampled":
        for _, case in expand(self, "panels", self.setup):
            if isinstance(case["covariance"], list) and len(case["covariance"]) != case["d"]:
                raise problem(f"lists {len(case['covariance'])} eigenvalues, but d is {case['d']}", "covariance")
            for label, method in case.get("methods", {}).items():
                sources = [name for name, other in case["methods"].items() if not other["tau_from"]]
                if method["tau_from"] not in (None, *sources):
                    raise problem(not_among(method["tau_from"], sources, "methods"), "methods", label, "tau_from")
        return self

    def _jobs(self, context: Context, run_step: str, gather_step: str) -> Job:
        cases = dict(expand(self, "panels", self.setup))
        groups: dict[tuple[int, int], dict[str, Any]] = {}
        for name, case in cases.items():
            groups.setdefault((case["d"], case["replications"]), {})[name] = case
        runs = []
        for (d, replications), group in groups.items():
            name = f"{context.name}.d{d}x{replications}"
            params = {"cases": group}
            inputs: dict[str, Any] = {"tuning": self._tuning(context, name, group)}
            seconds = sum(map(self._seconds, group.values()))
            for first, stop in context.split(replications, seconds):
                sample = _sample_job(context, f"{name}.{first}", group, "reported", first, stop)
                runs.append(
                    Job("runs", sample.name, run_step, params, inputs | {"sample": sample},
                        **self._resources(context, group, seconds * (stop - first)))
                )  # fmt: skip
        return Job(
            "bounds",
            context.name,
            gather_step,
            {"about": self.about(context), "cases": cases},
            {"runs": runs},
        )

    def _tuning(self, context: Context, name: str, cases: dict[str, Any]) -> list[Job]:
        return []

    def _seconds(self, case: dict[str, Any]) -> float:
        """A rough cost of one replication, to size the jobs by."""
        return case["n"] * (100 + 15 * case["d"]) * 1e-9

    def _values_held(self, case: dict[str, Any]) -> float:
        return case["n"] * (7 * case["d"] + 12)

    def _resources(self, context: Context, cases: dict[str, Any], seconds: float) -> dict[str, Any]:
        values = max(self._values_held(case) + 6 * case["d"] ** 2 for case in cases.values())
        return {"mem_mb": context.memory_mb(8 * values), "minutes": 10 + math.ceil(seconds / 6)}


class RobustRuns(_Sampled, Setup):
    """Any methods on any sweep of the model. The kinds differ in their notebook and their claims."""

    kind: Literal["robust_sweep", "robust_convergence", "robust_breakdown", "robust_scaling", "robust_limits"]
    panels: Annotated[dict[Name, Panel], Field(min_length=1)] = Field(default_factory=lambda: {"error": Panel()})
    tuning_replications: Count = 2
    setup: ClassVar[type[Section]] = Setup

    def result(self, context: Context) -> Job:
        return self._jobs(context, "robust_runs:errors", "robust_results:errors")

    def _tuning(self, context: Context, name: str, cases: dict[str, Any]) -> list[Job]:
        tuned = [(key, case) for key, case in cases.items() if any(m["tune"] for m in case["methods"].values())]
        if not tuned:
            return []
        sample = _sample_job(context, f"{name}.tuning", dict(tuned), "tuning", 0, self.tuning_replications)
        seconds = self.tuning_replications * max(self._seconds(case, tuning=True) for _, case in tuned)
        jobs = []
        for first, stop in context.split(len(tuned), seconds):
            part = dict(tuned[first:stop])
            resources = self._resources(context, part, seconds * len(part))
            jobs.append(
                Job(
                    "tune",
                    f"{name}.{first}",
                    "robust_runs:tune",
                    {"cases": part},
                    {"sample": sample},
                    **resources,
                )
            )
        return jobs

    def _seconds(self, case: dict[str, Any], *, tuning: bool = False) -> float:
        sweeps = 1.0
        for method in case["methods"].values():
            count = math.prod(map(len, method["tune"].values())) * bool(method["tune"]) if tuning else 1
            iterative = method["algorithm"] in BASELINES and method["algorithm"] != "adacrr_gd"
            sweeps += count * (60 if iterative else case["passes"] / 2)
        return sweeps * case["n"] * (10 + 1.5 * case["d"]) * 1e-9

    def _values_held(self, case: dict[str, Any]) -> float:
        algorithms = {method["algorithm"] for method in case["methods"].values()}
        if case["passes"] == 1 and not algorithms & set(BASELINES):
            return 0  # streamed
        copies = 3 if algorithms & (set(BASELINES) - {"adacrr_gd"}) else 1
        return case["n"] * (copies * case["d"] + 8)


class RobustBounds(_Sampled, SinglePass):
    """Both sides of the bounds on expectations, over single passes of ℓ1 SGD."""

    kind: Literal["robust_bounds"]
    panels: Annotated[dict[Name, BoundsPanel], Field(min_length=1)] = Field(
        default_factory=lambda: {"base": BoundsPanel()}
    )
    setup: ClassVar[type[Section]] = SinglePass

    @model_validator(mode="after")
    def _check_assumptions(self) -> "RobustBounds":
        for _, case in expand(self, "panels", self.setup):
            if case["distance"] == "random":
                raise problem("must be a number here, since the bounds contain it", "distance")
            for key in ("tail_index", "feature_mean", "dependence"):
                if case[key]:
                    raise problem("breaks the assumptions of the bounds; use the kind robust_sweep", key)
        return self

    def result(self, context: Context) -> Job:
        return self._jobs(context, "robust_runs:moments", "robust_results:moments")


class RobustLandscape(Experiment):
    """The closed forms, and the paper's deterministic statements."""

    kind: Literal["robust_landscape"]
    sigma: Positive = 1
    eta: Share = 0.6
    laws: Annotated[dict[Name, OutlierLaw], Field(min_length=1)] = Field(default={"paper": "paper"})
    """The outlier laws to draw, by name."""
    n: Count = 200_000
    """Rows of the Monte Carlo check."""
    claims_step: ClassVar[str | None] = "robust_claims:judge"

    def result(self, context: Context) -> Job:
        sample = _sample_job(context, context.name, {"": {"n": self.n, "d": 1}}, "reported", 0, 1)
        params = {"about": self.about(context)}
        memory = context.memory_mb(100 * self.n)
        return Job("bounds", context.name, "robust_landscape:evaluate", params, {"sample": sample}, mem_mb=memory)


def _sample_job(context: Context, name: str, cases: dict[str, Any], use: str, first: int, stop: int) -> Job:
    n, d = (max(case[key] for case in cases.values()) for key in ("n", "d"))
    values = (stop - first) * n * (d + 3)
    stored = 8 * values <= context.execution.store_samples_mb * 1e6
    recipe = {
        "seed": context.seed,
        "names": [context.name, use],
        "replications": [first, stop],
        "n": n,
        "d": d,
    }
    return Job(
        "data", name, "robust_data:sample", {"recipe": recipe, "stored": stored},
        mem_mb=context.memory_mb(32 * values * stored), minutes=10 + int(values / 1e9),
    )  # fmt: skip
