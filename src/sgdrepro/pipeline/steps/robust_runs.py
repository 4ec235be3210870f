"""Run the methods of robust regression on the replications of one sample."""

import itertools
from typing import Any

import numpy as np

from sgdrepro.pipeline.steps.robust_data import replications
from sgdrepro.robust import runs

Tree = dict[str, Any]


def errors(cases: Tree, sample: Tree, tuning: list[Tree]) -> Tree:
    tuned = {name: found for part in tuning for name, found in part["cases"].items()}
    final = {name: {**case, "methods": _final_methods(case, tuned.get(name, {}))} for name, case in cases.items()}
    found = [runs.errors(final, draws, streams) for draws, streams in replications(sample)]
    return {
        "cases": {
            name: {label: {"settings": method, **_stacked([one[name][label] for one in found])}
                   for label, method in case["methods"].items()}
            for name, case in final.items()
        },
        "tuning": {name: tuned[name] for name in cases if name in tuned},
    }  # fmt: skip


def moments(cases: Tree, sample: Tree, tuning: list[Tree]) -> Tree:
    found = [{name: runs.moments(case, *source) for name, case in cases.items()} for source in replications(sample)]
    return {"cases": {name: _stacked([one[name] for one in found]) for name in cases}}


def tune(cases: Tree, sample: Tree) -> Tree:
    """For each case and tuned method: its grid, the mean final error at each point, and the best point."""
    found: Tree = {}
    for name, case in cases.items():
        grids = {
            label: [dict(zip(m["tune"], point, strict=True)) for point in itertools.product(*m["tune"].values())]
            for label, m in case["methods"].items()
            if m["tune"]
        }
        candidates = {
            f"{label}[{number}]": _with(case["methods"][label], point, case["step0"])
            for label, grid in grids.items()
            for number, point in enumerate(grid)
        }
        trials = [
            runs.errors({name: {**case, "methods": candidates}}, *source)[name] for source in replications(sample)
        ]
        found[name] = {}
        for label, grid in grids.items():
            scores = np.mean([[one[f"{label}[{k}]"]["error"][-1] for k in range(len(grid))] for one in trials], axis=0)
            found[name][label] = {"grid": grid, "error": scores, "best": grid[int(np.argmin(scores))]}
    return {"cases": found}


def _final_methods(case: Tree, tuned: Tree) -> Tree:
    methods = case["methods"]
    final = {label: _with(m, tuned[label]["best"] if m["tune"] else {}, case["step0"]) for label, m in methods.items()}
    for label, method in methods.items():
        if source := final.get(method["tau_from"]):
            final[label] = _with(method, {"tau": method["tau"] * source["tau"]}, source["step0"])
    return final


def _with(method: Tree, values: dict[str, float], default_step0: float) -> Tree:
    """The method, with hyperparameters set."""
    own = {key: value for key, value in values.items() if key in ("step0", "tau")}
    options = method["options"] | {key: value for key, value in values.items() if key not in own}
    return {**method, "step0": method["step0"] or default_step0, **own, "options": options}


def _stacked(curves: list[dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
    return {key: value if key == "n" else np.stack([one[key] for one in curves]) for key, value in curves[0].items()}
