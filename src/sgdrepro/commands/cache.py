"""Show what results/ holds, and prune what the given configs no longer use."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from sgdrepro.errors import UserError
from sgdrepro.pipeline.config_file import check_text, located
from sgdrepro.pipeline.project import CACHE

if TYPE_CHECKING:
    from sgdrepro.pipeline.inventory import Stored
    from sgdrepro.pipeline.plan import Plan

STATES = ("used", "unused", "damaged")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "configs",
        nargs="*",
        type=Path,
        metavar="CONFIG",
        help="config files, each standing for one run (default: config/config.yaml)",
    )
    parser.add_argument("--list", action="store_true", help="name every artifact")
    parser.add_argument("--prune", action="store_true", help="delete what is unused or damaged")


def run(options: argparse.Namespace) -> None:
    from sgdrepro.pipeline import guard, inventory

    plans = [_plan(path) for path in options.configs or [Path("config/config.yaml")]]
    if not CACHE.is_dir():
        print(f"Nothing is stored: there is no {CACHE}/ here.")
        return
    if options.prune:
        guard.lock_cache()
    stored = inventory.inventory(plans)
    if options.list:
        for artifact in stored:
            print(f"{artifact.state:<9}{artifact.size / 1e6:>8.2f} MB  {artifact.path}")
        print()
    print(f"{'stage':<11}" + "".join(f"{state:>20}" for state in STATES))
    for stage in dict.fromkeys(artifact.path.parent.name for artifact in stored):
        print(_row(stage, [artifact for artifact in stored if artifact.path.parent.name == stage]))
    print(_row("total", stored))
    keep_wheels = any(plan.config.bundle.wheels for plan in plans)
    if wheels := inventory.wheels_size():
        print(f"Wheels for bundles: {wheels / 1e6:.0f} MB, {'used' if keep_wheels else 'unused'}")

    spare = [artifact.size for artifact in stored if artifact.state != "used"]
    megabytes = (sum(spare) + wheels * (not keep_wheels)) / 1e6
    if options.prune:
        inventory.prune(stored, keep_wheels=keep_wheels)
        print(f"\nDeleted {len(spare)} artifacts, and freed {megabytes:.1f} MB.")
    elif megabytes:
        print(f"\n--prune would free {megabytes:.1f} MB. Name every config whose results you want to keep.")


def _plan(path: Path) -> "Plan":
    from snakemake.common.configfile import load_configfile
    from snakemake_interface_common.exceptions import WorkflowError

    from sgdrepro.pipeline.config import load_config
    from sgdrepro.pipeline.plan import Plan

    check_text(located(path))
    try:
        return Plan(load_config(load_configfile(str(located(path)))))
    except (WorkflowError, UserError) as error:
        raise UserError(f"{path}: {error}") from None


def _row(title: str, stored: list["Stored"]) -> str:
    sizes = [[artifact.size for artifact in stored if artifact.state == state] for state in STATES]
    return f"{title:<11}" + "".join(f"{len(part):>9}{sum(part) / 1e6:>8.1f} MB" for part in sizes)
