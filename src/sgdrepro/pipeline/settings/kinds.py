"""Every kind of experiment."""

from sgdrepro.pipeline.settings.coverage import RobustCoverage
from sgdrepro.pipeline.settings.network import NetworkTraining
from sgdrepro.pipeline.settings.robust import RobustBounds, RobustLandscape, RobustRuns
from sgdrepro.pipeline.settings.separable import SeparableRuns
from sgdrepro.pipeline.settings.tables import RobustTable, SeparableTable

AnyExperiment = (
    RobustRuns
    | RobustBounds
    | RobustLandscape
    | RobustCoverage
    | RobustTable
    | SeparableTable
    | SeparableRuns
    | NetworkTraining
)  # fmt: skip
