"""Judge the claims of the robust paper on one experiment."""

from typing import Any

from sgdrepro.ledger.claim import judge_all
from sgdrepro.publish.published import published_curves
from sgdrepro.robust.claims import CLAIMS


def judge(result: dict[str, Any]) -> dict[str, Any]:
    return judge_all(CLAIMS, result | {"published": published_curves("robust_figure1")})
