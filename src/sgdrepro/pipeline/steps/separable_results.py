"""Gather the runs on separable data, and set the theory beside them."""

from typing import Any

import numpy as np

from sgdrepro.pipeline.steps.separable_runs import runs_of
from sgdrepro.separable.summary import summarise

Tree = dict[str, Any]


def curves(about: Tree, cases: Tree, data: Tree, runs: list[Tree]) -> Tree:
    gathered = {}
    for name, run in runs_of(cases, data).items():
        parts = [part["cases"][name] for part in runs]
        trajectory = {key: np.concatenate([part[key] for part in parts]) for key in parts[0]} | {"t": parts[0]["t"]}
        gathered[name] = summarise(run, trajectory, data["sets"][run.case["set"]].get("validation"))
    return {**about, "cases": gathered, "sets": data["sets"]}


def lemmas(about: Tree, cases: Tree, run: Tree) -> Tree:
    return {**about, "cases": {name: {"settings": case, **run["cases"][name]} for name, case in cases.items()}}
