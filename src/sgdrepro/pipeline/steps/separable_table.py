"""Run SGD on a user's table."""

from typing import Any

from sgdrepro.sampling import stream
from sgdrepro.separable.tabular import TableGeometry, points_of, study

Tree = dict[str, Any]


def run(points: Tree, cases: Tree, replications: list[int], seed: int, name: str, data: Tree) -> Tree:
    geometry = TableGeometry.of(points_of(data["X"], data["y"], **points))
    seeds = [int(stream(seed, name, number).integers(2**63)) for number in range(*replications)]
    return {"cases": study(geometry, cases, seeds)}
