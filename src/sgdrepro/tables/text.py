"""Delimited text. pyarrow parses it chunk by chunk; a chunk that it refuses is searched for the cause."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterator
from typing import IO

import pyarrow as pa
import pyarrow.csv

from sgdrepro.errors import UserError
from sgdrepro.tables.layout import Columns, Layout, place_of, quoted, same_name

MAX_LINE = 1 << 20  # characters
_CHUNK = 1 << 21
_DELIMITERS = (",", ";", "\t", "|")
_HEADER_LINES = 100
MISSING = ("", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "?")

Chunk = tuple[pa.Table, Callable[[int], str]]  # features then target, and where each row is in the file


class TextTable:
    def __init__(self, text: IO[str], layout: Layout, labels: bool) -> None:
        self._text, self._layout, self._labels = text, layout, labels
        self._line = 0  # how many have been read
        self._delimiter, header = self._header()
        self.columns: Columns = layout.columns(header)
        self.notes = []
        if self._line > layout.skip_rows + 1:
            self.notes.append(f"The header is line {self._line}; the lines above it are not read.")

    def chunks(self) -> Iterator[Chunk]:
        columns, filler = self.columns, f'{self._delimiter} \t\n"'
        used = [str(place) for place in (*columns.features, columns.target)]
        blank = list(map(str, columns.blank))
        texts = blank + used[-1:] * self._labels
        options = dict(
            read_options=pa.csv.ReadOptions(
                column_names=list(map(str, range(len(columns.names)))), use_threads=False, block_size=1 << 24
            ),
            parse_options=pa.csv.ParseOptions(delimiter=self._delimiter, newlines_in_values=True),
            convert_options=pa.csv.ConvertOptions(
                column_types=dict.fromkeys(used, pa.float64()) | dict.fromkeys(texts, pa.string()),
                include_columns=used + blank,
                decimal_point=self._layout.decimal,
            ),
        )
        while chunk := self._next_chunk():
            lines, first = chunk.removesuffix("\n").split("\n"), self._line + 1
            self._line += len(lines)
            # A lone quotation mark is no empty row: it ends a cell of several lines.
            filled = "\n".join([line for line in lines if line.strip(filler) or line.count('"') % 2])
            if not filled:
                continue
            try:
                table = pa.csv.read_csv(pa.BufferReader((filled + "\n").encode()), **options)
            except pa.ArrowInvalid as error:
                self._explain(chunk, first)
                raise UserError(f"lines {first} to {self._line}: {error}") from None
            if any(cell.strip() for name in blank for cell in table[name].unique().to_pylist()):
                self._explain(chunk, first)

            def where(row: int, chunk: str = chunk, first: int = first) -> str:
                return f"line {[line for line, _ in self._records(chunk, first)][row]}"

            yield table.select(used), where

    def _header(self) -> tuple[str, list[str]]:
        """The first line that has the target as one of several cells. What is above it is a title."""
        layout, widest = self._layout, [""]
        while self._line < layout.skip_rows + _HEADER_LINES and (line := self._next_line()):
            self._line += 1
            for delimiter in () if self._line <= layout.skip_rows else layout.delimiter or _DELIMITERS:
                cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
                if len(cells) > 1 and any(same_name(layout.target, cell) for cell in cells):
                    return delimiter, cells
                if sum(map(bool, cells)) > sum(map(bool, widest)) and (len(widest) < 3 or not widest[1]):
                    widest = cells
        if not "".join(widest).strip():
            raise UserError("the table is empty: it has no header line and no rows")
        if len(widest) > 1:
            place_of(layout.target, widest)
        raise UserError(
            f"the header {quoted(widest[0])} has one column, and a feature and a target are needed. "
            f"If another character divides the cells, name it: {layout.option('delimiter', ' ')}"
        )

    def _next_line(self) -> str:
        line = self._text.readline(MAX_LINE)
        if len(line) == MAX_LINE:
            raise UserError(f"a line after line {self._line} is longer than the limit, {MAX_LINE:,} characters")
        return line

    def _next_chunk(self) -> str:
        """Whole lines, and more of them while a quoted cell is open."""
        parts = [self._text.read(_CHUNK), self._next_line()]
        quotes, extra = sum(part.count('"') for part in parts), 0
        while quotes % 2 and extra < MAX_LINE and parts[-1]:
            parts.append(self._next_line())
            quotes, extra = quotes + parts[-1].count('"'), extra + len(parts[-1])
        return "".join(parts)

    def _records(self, chunk: str, first: int) -> Iterator[tuple[int, list[str]]]:
        reader, line = csv.reader(io.StringIO(chunk), delimiter=self._delimiter), first
        for cells in reader:
            if "".join(cells).strip():
                yield line, cells
            line = first + reader.line_num

    def _explain(self, chunk: str, first: int) -> None:
        """Raise an error about the first line that is wrong."""
        layout, columns = self._layout, self.columns
        for line, cells in self._records(chunk, first):
            if len(cells) != len(columns.names):
                raise UserError(
                    f"line {line} has {len(cells)} cells, and the header has {len(columns.names)}: "
                    f"{quoted(self._delimiter.join(cells))}. Mend or remove it; if a title was taken for the "
                    f"header, pass over it with {layout.option('skip_rows', layout.skip_rows + 1)}"
                )
            for place in columns.blank:
                if cells[place].strip():
                    raise UserError(
                        f"line {line}, column {place + 1}: there is a value, but the column has no name. "
                        f"Name it or, if it is a row index, add {layout.option('drop', columns.names[place])}"
                    )
            for place in columns.features + [columns.target] * (not self._labels):
                if problem := self._problem(cells[place].strip(" \t"), place):
                    raise UserError(f"line {line}, column {quoted(columns.names[place])}: {problem}")

    def _problem(self, cell: str, place: int) -> str:
        layout = self._layout
        if _is_number(cell, layout.decimal):
            return ""
        if cell in MISSING:
            return "the value is missing. Fill it in, or remove the row."
        other = "," if layout.decimal == "." else "."
        if _is_number(cell, other):
            return (
                f"{quoted(cell)} is not a number. If {other!r} is the decimal mark, add "
                f"{layout.option('decimal', other)}; if it groups thousands, save the file without it."
            )
        drop = f", or leave the column out with {layout.option('drop', self.columns.names[place])}"
        drop *= place != self.columns.target
        return f"{quoted(cell)} is not a number. Write numbers without units or thousands separators{drop}"


def _is_number(cell: str, decimal: str) -> bool:
    shape = re.fullmatch(rf"[+-]?([0-9]+[{decimal}]?[0-9]*|[{decimal}][0-9]+)([eE][+-]?[0-9]+)?", cell)
    return bool(shape) and math.isfinite(float(cell.replace(",", ".")))
