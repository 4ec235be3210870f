"""Every kind of experiment."""

from sgdrepro.pipeline.settings.network import NetworkTraining
from sgdrepro.pipeline.settings.robust import RobustBounds, RobustLandscape, RobustRuns
from sgdrepro.pipeline.settings.separable import SeparableRuns

AnyExperiment = (
    RobustRuns
    | RobustBounds
    | RobustLandscape
    | SeparableRuns
    | NetworkTraining
)  # fmt: skip
