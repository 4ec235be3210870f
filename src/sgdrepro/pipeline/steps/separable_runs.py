"""Run SGD on an experiment's data sets. Each case names its data by the number `set`."""

from typing import Any

from sgdrepro.sampling import stream
from sgdrepro.separable.geometry import Geometry
from sgdrepro.separable.lemmas import along_trajectory
from sgdrepro.separable.runs import Run, trajectories

Tree = dict[str, Any]


def weights(cases: Tree, replications: list[int], seed: int, name: str, data: Tree) -> Tree:
    seeds = [_batch_seed(seed, name, number) for number in range(*replications)]
    return {"cases": trajectories(runs_of(cases, data), seeds)}


def lemmas(cases: Tree, seed: int, name: str, data: Tree) -> Tree:
    runs = runs_of(cases, data)
    return {"cases": {key: along_trajectory(run, _batch_seed(seed, name, 0)) for key, run in runs.items()}}


def runs_of(cases: Tree, data: Tree) -> dict[str, Run]:
    geometries = [Geometry.of(dataset["points"]) for dataset in data["sets"]]
    return {key: Run(case, geometries[case["set"]]) for key, case in cases.items()}


def _batch_seed(seed: int, name: str, replication: int) -> int:
    return int(stream(seed, name, replication).integers(2**63))
