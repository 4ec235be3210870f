"""Gather the runs of robust regression, and set the theory beside them."""

from dataclasses import asdict
from typing import Any

import numpy as np

from sgdrepro.pipeline.steps.robust_data import replications
from sgdrepro.robust import bounds, sides
from sgdrepro.robust.landscape import Landscape
from sgdrepro.robust.model import Draws, Model
from sgdrepro.robust.outliers import Outliers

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


def landscape(about: Tree, sample: Tree) -> Tree:
    """The closed forms in one dimension, where z = |θ − θ*|, and a Monte Carlo estimate of f − f*."""
    sigma, eta = about["settings"]["sigma"], about["settings"]["eta"]
    source, _ = next(replications(sample))
    draws = Draws(*map(np.concatenate, zip(*source(), strict=True)))
    z, sampled_z, sizes = (
        sigma * np.logspace(-2, 4, 121),
        sigma * np.logspace(-1, 4, 11),
        sigma * np.logspace(-2, 2, 81),
    )
    laws = {}
    for name, law in about["settings"]["laws"].items():
        shape = Landscape(sigma, Outliers.of(eta, law))
        residual = sigma * draws.noise + shape.outliers.quantile(draws.corruption)
        # x and −x are equally likely, and using both cancels the first-order noise.
        rises = [np.maximum(np.abs(distance * draws.features[:, 0]) - np.abs(residual), 0) for distance in sampled_z]
        laws[name] = {
            "effective_eta": shape.effective_eta,
            "excess": shape.excess(z),
            "alpha": shape.alpha(z),
            "curvature": np.array([shape.hessian(np.array([v]), np.eye(1)).item() for v in z]),
            "printed_curvature": np.array([shape.hessian(np.array([v]), np.eye(1), printed=True).item() for v in z]),
            "sampled_excess": np.mean(rises, axis=1),
            "standard_error": np.std(rises, axis=1) / np.sqrt(len(residual)),
        }
    shares = np.array([Landscape(sigma, Outliers.of(eta, size)).effective_eta for size in sizes])
    return {**about, "z": z, "sampled_z": sampled_z, "laws": laws, "sizes": sizes, "effective_eta": shares}


def _joined(parts: list[Tree]) -> Tree:
    """One tree from those of several jobs, each with some of the replications."""
    return {
        key: value if key in ("n", "settings") else np.concatenate([part[key] for part in parts])
        for key, value in parts[0].items()
    }
