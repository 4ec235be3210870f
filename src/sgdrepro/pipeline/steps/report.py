"""Write the report."""

import json
from pathlib import Path
from typing import Any

from sgdrepro.publish.report import Exhibit, render_report

_HEADING = "## Inferred settings and departures\n"


def write(
    config: dict[str, Any],
    libraries: dict[str, str],
    keys: dict[str, str],
    ledger: dict[str, Any],
    figures: list[dict[str, bytes]],
    **pages: Path,
) -> dict[str, bytes]:
    exhibits = [
        Exhibit(
            name,
            keys[name],
            files[f"{name}.png"],
            files[f"captions/{name}.txt"].decode(),
            json.loads(files[f"notebooks/{name}.ipynb"]),
        )
        for name, files in zip(config["run"], figures, strict=True)
    ]
    departures = {
        paper: page.read_text(encoding="utf-8").partition(_HEADING)[2].partition("\n## ")[0]
        for paper, page in pages.items()
    }
    return {"report.html": render_report(ledger["claims"], exhibits, departures, config, libraries).encode()}
