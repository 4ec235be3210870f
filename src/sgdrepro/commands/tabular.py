"""What `regress` and `separate` share: their arguments for reading a table, and their ways of writing."""

import argparse
import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sgdrepro.errors import UserError
from sgdrepro.pipeline import store
from sgdrepro.tables.layout import Layout, checked_delimiter, checked_encoding

FIGURE_FORMATS = (".png", ".pdf", ".svg")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="a CSV, TSV, gzip or Parquet file, or - for standard input")
    parser.add_argument("--target", required=True, metavar="COLUMN", help="the column to predict")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument("--figure", type=Path, metavar="FILE", help="draw diagnostics into a PNG, PDF or SVG file")
    parser.add_argument("--no-intercept", dest="intercept", action="store_false", help="go through the origin")
    parser.add_argument("--seed", type=whole_number, default=0, help="of the shuffles (default: 0)")
    group = parser.add_argument_group("reading the table")
    columns: dict[str, Any] = {"nargs": "+", "action": "extend", "default": [], "metavar": "COLUMN"}
    group.add_argument("--features", **columns, help="the columns to predict from (default: all others)")
    group.add_argument("--drop", **columns, help="columns to leave out")
    group.add_argument("--delimiter", metavar="CHARACTER", help="default: the header's comma, semicolon, tab or bar")
    group.add_argument("--decimal", choices=(".", ","), default=".", metavar="MARK", help=". (default) or ,")
    group.add_argument("--encoding", default="utf-8-sig", help="such as cp1252 or utf-16 (default: UTF-8)")
    group.add_argument("--skip-rows", type=whole_number, default=0, metavar="N", help="lines above the header")


def whole_number(text: str) -> int:
    try:
        if (number := float(text)).is_integer() and 0 <= number <= 1e15:
            return int(number)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"must be a whole number from 0 to 1e15, not {text!r}")


def layout(options: argparse.Namespace) -> Layout:
    """The options for reading. The figure's name is checked too, before any long work."""
    if options.figure and options.figure.suffix.lower() not in FIGURE_FORMATS:
        raise UserError(f"--figure {options.figure}: the name must end in one of {', '.join(FIGURE_FORMATS)}")
    return Layout(
        options.target,
        options.features,
        options.drop,
        None if options.delimiter is None else checked_delimiter(options.delimiter),
        options.decimal,
        checked_encoding(options.encoding),
        options.skip_rows,
    )


def progress(what: str, unit: str = " rows", total: int | None = None) -> Any:
    """A bar on a terminal's standard error, once the work has taken a second."""
    from tqdm import tqdm

    return tqdm(desc=what, total=total, unit=unit, unit_scale=True, delay=1, leave=False, disable=None)


def save_figure(sheet: Any, path: Path) -> None:
    suffix = path.suffix.lower()
    store.write(path, sheet.render([suffix[1:]])[sheet.name + suffix])


def print_json(record: dict[str, Any]) -> None:
    """With null for a number that does not exist."""

    def valid(value: Any) -> Any:
        if hasattr(value, "tolist"):
            value = value.tolist()
        if isinstance(value, dict):
            return {key: valid(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(valid, value))
        return None if isinstance(value, float) and not math.isfinite(value) else value

    print(json.dumps({"format": store.FORMAT, **valid(record)}, indent=1))


def printable(text: str) -> str:
    """A name from a file must not steer the terminal."""
    return text if text.isprintable() else repr(text)


def print_table(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    def cell(value: Any) -> str:
        return printable(value) if isinstance(value, str) else "-" if math.isnan(value) else f"{value:.6g}"

    lines = [list(map(cell, row)) for row in (header, *rows)]
    first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
    print()
    for name, *cells in lines:
        print("  ".join([name.ljust(first), *map(str.rjust, cells, widths)]))
    print()
