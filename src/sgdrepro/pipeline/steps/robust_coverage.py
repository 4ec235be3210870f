"""Fit many samples of the paper's model, and set each error beside its interval."""

from typing import Any

import numpy as np

from sgdrepro.pipeline.steps.robust_data import replications
from sgdrepro.robust.bounds import sharp_limit
from sgdrepro.robust.draws import Draws, rows_of
from sgdrepro.robust.fit import Fit
from sgdrepro.robust.model import Model

Tree = dict[str, Any]


def fits(cases: Tree, sample: Tree, tuning: list[Tree]) -> Tree:
    found: dict[str, list[Tree]] = {name: [] for name in cases}
    for source, streams in replications(sample):
        draws = Draws.joined(source())
        for name, case in cases.items():
            problem = _model(case).realise(streams("problem"))
            X, y, _ = rows_of(problem, draws.head(case["n"]))
            fit = Fit.in_memory(X, y, case["intercept"], streams("fit"))
            half_width = np.diff(fit.uncertainty.intervals(fit.estimates, 0.95))[:-1, 0] / 2
            errors = np.abs(fit.estimates[:-1] - problem.theta_star)
            found[name].append(
                {
                    "misses": errors / half_width,
                    "scale": fit.solution.scale,
                    "freedom": fit.uncertainty.freedom,
                    "error": problem.error(fit.estimates[:-1]),
                }
            )
    stacked = {name: {key: np.array([one[key] for one in ones]) for key in ones[0]} for name, ones in found.items()}
    return {"cases": stacked}


def gather(about: Tree, cases: Tree, runs: list[Tree]) -> Tree:
    """`misses` is each slope's error over the half-width of its 95% interval: covered if at most 1."""
    gathered = {}
    for name, case in cases.items():
        parts, model = [run["cases"][name] for run in runs if name in run["cases"]], _model(case)
        gathered[name] = {
            "settings": case,
            "meets_assumptions": model.meets_assumptions,
            "sharp_limit": sharp_limit(model.d, model.sigma, model.landscape.kappa),
            **{key: np.concatenate([part[key] for part in parts]) for key in parts[0]},
        }
    return {**about, "cases": gathered}


def _model(case: Tree) -> Model:
    return Model.of({**case, "distance": "random", "tail_index": None, "feature_mean": 0})
