"""Merge the experiments' verdicts into the ledger."""

from typing import Any

from sgdrepro.ledger.claim import Claim, merge_entries

CLAIMS: list[Claim] = []


def merge(parts: list[dict[str, Any]]) -> dict[str, Any]:
    return {"claims": merge_entries(CLAIMS, [entry for part in parts for entry in part["claims"]])}
