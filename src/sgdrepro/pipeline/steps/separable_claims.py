"""Judge the claims of the separable paper on one experiment."""

from typing import Any

from sgdrepro.ledger.claim import judge_all
from sgdrepro.publish.published import published_curves
from sgdrepro.separable.claims import CLAIMS


def judge(result: dict[str, Any]) -> dict[str, Any]:
    return judge_all(CLAIMS, result | {"published": published_curves("separable_figure2")})
