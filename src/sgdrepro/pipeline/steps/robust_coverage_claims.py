"""Judge the claim about the robust fit's intervals."""

from typing import Any

from sgdrepro.ledger.claim import judge_all
from sgdrepro.robust.coverage_claim import CLAIMS


def judge(result: dict[str, Any]) -> dict[str, Any]:
    return judge_all(CLAIMS, result)
