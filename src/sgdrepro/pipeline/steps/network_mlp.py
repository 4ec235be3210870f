"""Train the NumPy network. Each network has its own step, so that only one key depends on torch."""

from pathlib import Path

from sgdrepro.network.mlp import MLP
from sgdrepro.pipeline.steps.network_runs import Tree, run


def train(recipe: Tree, epochs: int, data: Tree, checkpoint: str) -> Tree:
    return run(MLP, recipe, epochs, data, Path(checkpoint))
