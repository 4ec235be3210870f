"""Gather the runs of robust regression, and set the theory beside them."""

from dataclasses import asdict
from typing import Any

import numpy as np

from sgdrepro.robust import bounds, sides
from sgdrepro.robust.model import Model

Tree = dict[str, Any]


def errors(about: Tree, cases: Tree, runs: list[Tree]) -> Tree:
    gathered = {}
    for name, case in cases.items():
        parts = [run for run in runs if name in run["cases"]]
        model = Model.of(case)
        gathered[name] = {
            "settings": case,
            "meets_assumptions": model.meets_assumptions,
            "effective_eta": model.landscape.effective_eta,
            "sharp_limit": bounds.sharp_limit(model.d, model.sigma, model.landscape.kappa),
            "floor": bounds.clean_floor(case["n"], model.d, model.sigma, case["eta"]),
            "methods": {label: _joined([part["cases"][name][label] for part in parts]) for label in case["methods"]},
            "tuning": parts[0]["tuning"].get(name, {}),
        }
    return {**about, "cases": gathered}


def moments(about: Tree, cases: Tree, runs: list[Tree]) -> Tree:
    """Each bound's `left` and `right` hold three rows: the value, and the ends of its 95% interval."""
    gathered = {}
    for name, case in cases.items():
        measured = _joined([run["cases"][name] for run in runs if name in run["cases"]])
        evaluated = {
            bound: {
                side: np.stack(list(asdict(interval).values())) for side, interval in (("left", left), ("right", right))
            }
            for bound, (left, right) in sides.both_sides(case, measured, alpha=0.05).items()
        }
        gathered[name] = {"settings": case, "moments": measured, "bounds": evaluated}
    return {**about, "cases": gathered}


def _joined(parts: list[Tree]) -> Tree:
    """One tree from those of several jobs, each with some of the replications."""
    return {
        key: value if key in ("n", "settings") else np.concatenate([part[key] for part in parts])
        for key, value in parts[0].items()
    }
