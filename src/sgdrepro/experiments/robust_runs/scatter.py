"""Further runs of ℓ2 beside Figure 1's left and middle panels, which show how far its runs differ.

Its first steps blow up in about one run of ten on the left, so a panel's few replications may or may not hold such
a run. The robust losses take bounded steps, and the oracle safe ones.
"""

from dataclasses import replace

from sgdrepro.experiments.robust_runs.stated import CONVERGENCE_PANELS, differing_keys
from sgdrepro.robust.cases import Case

SUFFIX, METHOD = " scatter", "l2"
REPLICATIONS = 64  # all of which are tame for fewer than one seed in a hundred
STEPS = 300_000  # the median published point, where the ledger measures scatter


def scatter_cases(cases: dict[str, Case]) -> dict[str, Case]:
    """For the cases that have a panel's name and its stated settings."""
    further = {}
    for name, case in cases.items():
        is_published = name in CONVERGENCE_PANELS and not differing_keys(case, CONVERGENCE_PANELS[name])
        if is_published and (method := case.methods.get(METHOD)) and not (method.tune or method.tau_from):
            further[name + SUFFIX] = replace(
                case, n=STEPS, passes=1, replications=REPLICATIONS, methods={METHOD: method}
            )
    return further
