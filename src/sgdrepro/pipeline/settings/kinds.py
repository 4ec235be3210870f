"""Every kind of experiment."""

from sgdrepro.pipeline.settings.robust import RobustBounds, RobustLandscape, RobustRuns

AnyExperiment = (
    RobustRuns
    | RobustBounds
    | RobustLandscape
)  # fmt: skip
