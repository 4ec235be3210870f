"""Gather the runs on a user's table, and judge the claims on them.

The negative controls need the rows, which a result must not hold. So the verdicts are reached while gathering.
"""

from typing import Any

import numpy as np

from sgdrepro.ledger.claim import judge_all
from sgdrepro.separable.claims import CLAIMS
from sgdrepro.separable.tabular import points_of

Tree = dict[str, Any]
_BY_REPLICATION = (
    "w", "increment", "diverged_at", "loss", "norm", "least_margin", "distance", "angle", "margin_gap", "residual"
)  # fmt: skip


def gather(about: Tree, points: Tree, data: Tree, runs: list[Tree]) -> Tree:
    cases = {
        name: case
        | {key: np.concatenate([run["cases"][name][key] for run in runs]) for key in _BY_REPLICATION if key in case}
        for name, case in runs[0]["cases"].items()
    }
    result = {**about, "table": data["table"], "cases": cases}
    return result | judge_all(CLAIMS, result | {"sets": [{"points": points_of(data["X"], data["y"], **points)}]})


def lift(result: Tree) -> Tree:
    return {"claims": result["claims"]}
