"""The experiment that measures how often the robust fit's intervals hold the truth."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from sgdrepro.pipeline.jobs import Job
from sgdrepro.pipeline.settings.common import Context, Count, Name, Positive, Section, Share, Variation
from sgdrepro.pipeline.settings.robust import Covariance, OutlierLaw, _Sampled


class CoverageSetup(Section):
    d: Count = 10
    n: Count = 2000
    sigma: Positive = 1
    eta: Share = 0.3
    """The share of corrupt rows."""
    outliers: OutlierLaw = "paper"
    covariance: Covariance = "identity"
    dependence: Share = 0
    """The correlation between being corrupt and one direction of x."""
    intercept: bool = False
    """Fit one too. Only the slopes' intervals are counted."""
    replications: Count = 500


class CoveragePanel(Variation, CoverageSetup):
    pass


class RobustCoverage(_Sampled, CoverageSetup):
    """The tuning-free fit and its intervals, on many samples of the paper's model."""

    kind: Literal["robust_coverage"]
    panels: Annotated[dict[Name, CoveragePanel], Field(min_length=1)] = Field(
        default_factory=lambda: {"base": CoveragePanel()}
    )
    setup: ClassVar[type[Section]] = CoverageSetup
    claims_step: ClassVar[str | None] = "robust_coverage_claims:judge"

    def result(self, context: Context) -> Job:
        return self._jobs(context, "robust_coverage:fits", "robust_coverage:gather")

    def _seconds(self, case: dict[str, Any]) -> float:
        return max(case["n"], 1500) * (700 + 50 * case["d"]) * 1e-9
