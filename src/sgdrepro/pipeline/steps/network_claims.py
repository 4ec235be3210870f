"""Judge the claims about the network."""

from typing import Any

from sgdrepro.ledger.claim import judge_all
from sgdrepro.network.claims import CLAIMS


def judge(result: dict[str, Any]) -> dict[str, Any]:
    return judge_all(CLAIMS, result)
