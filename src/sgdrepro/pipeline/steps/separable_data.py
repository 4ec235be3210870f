"""The data sets of one experiment on separable data."""

from dataclasses import asdict
from typing import Any

from sgdrepro.sampling import stream
from sgdrepro.separable import datasets


def load(recipes: list[dict[str, Any]], seed: int, name: str) -> dict[str, Any]:
    return {"sets": [asdict(datasets.load(recipe, stream(seed, name, "validation"))) for recipe in recipes]}
