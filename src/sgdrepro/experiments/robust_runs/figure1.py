"""Only a run with the settings that the paper states for its Figure 1 is compared with it."""

from collections.abc import Sequence

import numpy as np

from sgdrepro.experiments.published import published_curves
from sgdrepro.experiments.robust_runs.result import SweepCase
from sgdrepro.experiments.robust_runs.stated import CONVERGENCE_PANELS as CONVERGENCE_PANELS
from sgdrepro.experiments.robust_runs.stated import differing_keys
from sgdrepro.ledger.claim import NoEvidence

_REPLICATIONS = 5
BREAKDOWN_PANEL: dict[str, object] = {"n": 25_000, "passes": 10, "covariance": "identity"}
RECONSTRUCTED = ("adacrr_fc", "adacrr_gd")  # no evidence on the authors' implementation


def departures(cases: Sequence[SweepCase], **settings: object) -> set[str]:
    """What differs from the paper. `settings` are a panel's own."""
    differing = {key for case in cases for key in differing_keys(case.settings, settings)}
    return differing or {"its model" for case in cases if not case.meets_assumptions}


def at_published_size(cases: Sequence[SweepCase], **settings: object) -> None:
    too_few = {"replications" for case in cases if case.settings.replications < _REPLICATIONS}
    if differing := departures(cases, **settings) | too_few:
        raise NoEvidence(f"The run differs from the paper's in {', '.join(sorted(differing))}.", too_little=True)


def published_beside(cases: dict[str, SweepCase]) -> dict[str, dict[str, np.ndarray]]:
    """The published left and middle panels, each if the case of its name has its settings."""
    return {
        panel: published_curves("robust_figure1")[panel]
        for panel, settings in CONVERGENCE_PANELS.items()
        if panel in cases and not departures([cases[panel]], **settings)
    }
