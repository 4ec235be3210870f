"""The settings that the paper states for its Figure 1."""

from collections.abc import Mapping

from sgdrepro.robust.cases import Case

_EVERY_PANEL = {"d": 50, "sigma": 1, "outliers": "paper", "distance": "random"}
CONVERGENCE_PANELS: dict[str, dict[str, object]] = {
    panel: {"n": 10**6, "eta": 0.6, "passes": 5, "covariance": covariance}
    for panel, covariance in (("ill_conditioned", "harmonic"), ("identity", "identity"))
}


def differing_keys(case: Case, panel: Mapping[str, object]) -> set[str]:
    """`panel` holds a panel's own settings."""
    return {key for key, stated in {**_EVERY_PANEL, **panel}.items() if case[key] != stated}
