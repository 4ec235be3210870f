"""Merge the experiments' verdicts into the ledger."""

import re
from typing import Any

from sgdrepro.ledger.claim import Claim, merge_entries
from sgdrepro.network import claims as network
from sgdrepro.robust import claims as robust
from sgdrepro.robust import coverage_claim
from sgdrepro.separable import claims as separable


def _place(claim: Claim) -> tuple[str, int, int, str, bool]:
    """As in the papers: by kind of statement and number, and printed before corrected."""
    paper, name, *_ = claim.id.split(".")
    kinds = ("assumption", "lemma", "hessian", "theorem", "remark", "eq", "validation", "figure", "table")
    rank = next((rank for rank, kind in enumerate(kinds) if name.startswith(kind)), len(kinds))
    return paper, rank, int(re.sub(r"\D", "", name) or 0), claim.id, claim.reading != "printed"


CLAIMS = sorted([*robust.CLAIMS, *coverage_claim.CLAIMS, *separable.CLAIMS, *network.CLAIMS], key=_place)


def merge(parts: list[dict[str, Any]]) -> dict[str, Any]:
    return {"claims": merge_entries(CLAIMS, [entry for part in parts for entry in part["claims"]])}
