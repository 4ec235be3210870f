"""A claim, and the step from a check's outcome to a verdict."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from sgdrepro.sampling import stream

Outcome = Literal["pass", "fail", "unclear"]
Reading = Literal["printed", "corrected", "ours"]
VERDICTS = ("refuted", "supported", "inconclusive", "not_run")  # among experiments, the earliest one decides


@dataclass(frozen=True)
class Finding:
    """What one rule found. `details` holds JSON values, such as `tried`, `tightest`, `slack` and `witness`."""

    outcome: Outcome
    summary: str
    details: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Trial:
    """A check's finding, and that of the same check on something that must fail."""

    finding: Finding
    control: Finding
    control_is: str


class NoEvidence(Exception):
    """The experiment holds nothing that bears on the claim, or too little of it."""

    def __init__(self, reason: str, *, too_little: bool = False) -> None:
        super().__init__(reason)
        self.verdict = "inconclusive" if too_little else "not_run"


Check = Callable[[dict[str, Any], np.random.Generator], Trial]


@dataclass(frozen=True)
class Claim:
    """A statement, with mathematics between dollar signs, and its check on the result of an experiment.

    A claim about a `limit` is refuted by a finite run only together with an `argument`. `fault` says in
    plain words what is wrong, and is shown only if the check refutes the claim.
    """

    id: str
    reading: Reading
    statement: str
    assumptions: str
    kinds: tuple[str, ...]
    check: Check
    limit: bool = False
    argument: str = ""
    fault: str = ""

    def judge(self, result: dict[str, Any]) -> dict[str, Any]:
        """The verdict on one experiment's result, with its evidence."""
        name = result["name"]
        evidence: dict[str, Any] = {"experiment": name, "artifacts": [f"arrays/{name}.npz", f"{name}.csv"]}
        try:
            trial = self.check(result, stream(result["seed"], "claims", self.id, self.reading))
        except NoEvidence as lack:
            return self.entry(lack.verdict, {"summary": str(lack), **evidence})

        finding, summary = trial.finding, trial.finding.summary
        verdict = {"pass": "supported", "fail": "refuted", "unclear": "inconclusive"}[finding.outcome]
        if trial.control.outcome != "fail":
            verdict = "inconclusive"
            summary += " The negative control did not fail, so this check decides nothing."
        elif verdict == "refuted" and self.limit and not self.argument:
            verdict = "inconclusive"
            summary += " A finite run cannot refute a limit."
        elif verdict == "refuted":
            evidence |= {key: text for key, text in (("fault", self.fault), ("argument", self.argument)) if text}
        control = {"is": trial.control_is, "outcome": trial.control.outcome, "summary": trial.control.summary}
        return self.entry(verdict, _rounded({"summary": summary, **finding.details, "control": control, **evidence}))

    def entry(self, verdict: str, evidence: dict[str, Any]) -> dict[str, Any]:
        return {
            "id": self.id,
            "reading": self.reading,
            "verdict": verdict,
            "statement": self.statement,
            "assumptions": self.assumptions,
            "evidence": evidence,
        }


class Claims(list[Claim]):
    """The claims of one module."""

    def declare(
        self,
        id: str,
        reading: Reading,
        statement: str,
        assumptions: str,
        kinds: tuple[str, ...],
        **options: Any,
    ) -> Callable[[Check], Check]:
        """Decorate a check."""

        def register(check: Check) -> Check:
            self.append(Claim(id, reading, statement, assumptions, kinds, check, **options))
            return check

        return register


def judge_all(claims: Iterable[Claim], result: dict[str, Any]) -> dict[str, Any]:
    """The entries of the claims that an experiment of this kind can bear on."""
    return {"claims": [claim.judge(result) for claim in claims if result["kind"] in claim.kinds]}


def merge_entries(claims: Iterable[Claim], entries: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """One entry a claim. A refutation anywhere stands; the other experiments' verdicts are listed under `also`."""
    merged = []
    for claim in claims:
        found = [entry for entry in entries if (entry["id"], entry["reading"]) == (claim.id, claim.reading)]
        found.sort(key=lambda entry: VERDICTS.index(entry["verdict"]))
        if not found:
            merged.append(claim.entry("not_run", {"summary": f"No experiment of kind {' or '.join(claim.kinds)} ran."}))
            continue
        also = [
            {
                "verdict": entry["verdict"],
                **{key: entry["evidence"][key] for key in ("experiment", "summary")},
            }
            for entry in found[1:]
            if entry["verdict"] != "not_run"
        ]
        merged.append(claim.entry(found[0]["verdict"], found[0]["evidence"] | ({"also": also} if also else {})))
    return merged


def _rounded(value: Any) -> Any:
    """JSON values, with six digits to a number. A witness keeps all of its digits."""
    if isinstance(value, dict):
        return {key: item if key == "witness" else _rounded(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [_rounded(item) for item in value]
    if isinstance(value, float):
        return float(f"{value:.6g}") if np.isfinite(value) else None
    return value.item() if isinstance(value, np.generic) else value
