"""What the rules' scripts run. Each gets the `snakemake` object of its job."""

import json
import os
import sys
from pathlib import Path
from typing import Any

from sgdrepro.errors import exit_on_failure
from sgdrepro.pipeline import progress
from sgdrepro.workflow import standby


def run_job(snakemake: Any) -> None:
    terminal = _write_to_log(snakemake)
    if folder := os.environ.get(progress.STATUS_FOLDER):
        os.environ[progress.STATUS] = f"{folder}/{snakemake.rule}-{snakemake.wildcards.job}"
    job, image = snakemake.params.job, snakemake.output.get("image", "")
    with exit_on_failure():
        # The rule's own `threads` may have been lowered to `--cores`.
        standby.call(snakemake.rule, json.loads(job)["threads"], _execute, terminal, job, snakemake.log[0], image)


def publish(snakemake: Any) -> None:
    """Its output is the account of what it did, which the end of the run shows."""
    from sgdrepro.workflow.publishing import Order, carry_out

    _prepare_output(_write_to_log(snakemake))
    with exit_on_failure():
        lines = carry_out(Order.of(json.loads(snakemake.params.order)))
        Path(snakemake.output.account).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def _execute(terminal: int, job: str, log: str, image: str) -> None:
    from sgdrepro.pipeline.execute import execute
    from sgdrepro.pipeline.spec import Spec

    _prepare_output(terminal)
    with exit_on_failure():
        execute(Spec.of(json.loads(job)), log=Path(log), image=Path(image) if image else None)


def _write_to_log(snakemake: Any) -> int:
    """Also for libraries and child processes. Returns a descriptor of the terminal."""
    terminal = os.dup(sys.stderr.fileno())
    with Path(snakemake.log[0]).open("wb") as file:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(file.fileno(), stream.fileno())
    return terminal


def _prepare_output(terminal: int) -> None:
    os.environ[progress.DESCRIPTOR] = str(terminal)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
