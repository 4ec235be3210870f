"""The `sgdrepro` command. Each module of `commands` adds its own arguments, and imports its work when it runs."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module, metadata

from sgdrepro.errors import UserError

COMMANDS = (
    "reproduce",
    "claims",
    "schema",
    "regress",
    "separate",
    "verify",
    "compare",
    "cache",
)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="sgdrepro", description="Two papers on SGD, reproduced.")
    parser.add_argument("--version", action="version", version=metadata.version("sgdrepro"))
    subparsers = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    modules = {name: import_module(f"sgdrepro.commands.{name}") for name in COMMANDS}
    for name, module in modules.items():
        summary = (module.__doc__ or "").partition("\n")[0]
        module.add_arguments(subparsers.add_parser(name, help=summary, description=module.__doc__))

    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if arguments[:1] == ["reproduce"]:
        arguments.insert(1, "--")  # the rest is for Snakemake
    options = parser.parse_args(arguments)
    try:
        return modules[options.command].run(options) or 0
    except BrokenPipeError:
        return 0
    except (UserError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
