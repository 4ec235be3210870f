"""Evaluate the closed forms."""

from typing import Any

import numpy as np

from sgdrepro.pipeline.steps.robust_data import replications
from sgdrepro.robust.draws import Draws
from sgdrepro.robust.landscape import Landscape
from sgdrepro.robust.outliers import Outliers

Tree = dict[str, Any]


def evaluate(about: Tree, sample: Tree) -> Tree:
    """The closed forms in one dimension, where z = |θ − θ*|, and a Monte Carlo estimate of f − f*."""
    sigma, eta = about["settings"]["sigma"], about["settings"]["eta"]
    source, _ = next(replications(sample))
    draws = Draws.joined(source())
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
