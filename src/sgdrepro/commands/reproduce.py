"""Run the packaged workflow in this folder. All arguments go to Snakemake, such as --cores 8."""

import argparse
import os
import sys
from pathlib import Path

from sgdrepro.pipeline.project import ROOT


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("arguments", nargs="*")


def run(options: argparse.Namespace) -> None:
    # The packaged configs go by the names that they have in a checkout, unless this folder has its own.
    arguments = [
        str(ROOT / word) if word.startswith("config/") and not Path(word).exists() and (ROOT / word).is_file() else word
        for word in options.arguments
    ]
    os.execv(
        sys.executable,
        [sys.executable, "-m", "snakemake", "--snakefile", str(ROOT / "Snakefile"), *arguments],
    )
