"""A table of any supported format as blocks of finite numbers. No row is dropped, and no cell is guessed."""

import csv
import io
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from sgdrepro.errors import UserError
from sgdrepro.tables.layout import MAX_VALUES, Layout, composed, listed, quoted
from sgdrepro.tables.parquet import ParquetTable
from sgdrepro.tables.text import MISSING, TextTable

_WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers", ".zip")


class Table:
    """Read once, from `path` or, for `-`, from standard input. With `labels`, the target holds two classes."""

    def __init__(self, path: Path, layout: Layout, *, labels: bool = False) -> None:
        self.name = "standard input" if str(path) == "-" else path.name
        self._layout, self._labels = layout, labels
        self._seen: list[str] = []  # the classes, as they come
        self.rows = 0
        with self._naming_the_file():
            self._source = self._open(path)
        columns = self._source.columns
        self.features = [columns.names[place] for place in columns.features]
        self.target, self.notes = columns.names[columns.target], self._source.notes

    def blocks(self) -> Iterator[np.ndarray]:
        """Rows of the features and then the target; for a label, its place among the classes seen so far."""
        with self._naming_the_file():
            for chunk, where in self._source.chunks():
                arrays = [column.to_numpy() for column in chunk.columns[: chunk.num_columns - self._labels]]
                if self._labels:
                    arrays.append(self._codes(chunk.columns[-1], where))
                block = np.column_stack(arrays)
                if not (finite := np.isfinite(block)).all():
                    row, column = divmod(int(finite.argmin()), block.shape[1])
                    what = "missing" if np.isnan(block[row, column]) else "infinite"
                    raise UserError(
                        f"{where(row)}, column {quoted([*self.features, self.target][column])}: "
                        f"the value is {what}. Fill in a number, or remove the row."
                    )
                self.rows += len(block)
                yield block
            if not self.rows:
                raise UserError("the table has a header, but no rows")
            if self._labels and len(self._seen) < 2:
                raise UserError(f"column {quoted(self.target)} has one class, {listed(self._seen)}; two are needed")

    def load(self, on_block: Callable[[int], object] = lambda rows: None) -> tuple[np.ndarray, np.ndarray]:
        """X and y, in memory. Labels become −1 and +1, in the order of `classes`."""
        blocks = []
        for block in self.blocks():
            if self.rows * block.shape[1] > MAX_VALUES:
                raise UserError(
                    f"{self.name} has more than {MAX_VALUES:,} values, the limit for a table in memory. "
                    "Take a sample of its rows; only `sgdrepro regress` reads a table of any length."
                )
            blocks.append(block)
            on_block(len(block))
        X, y = (np.concatenate([block[:, part] for block in blocks]) for part in (slice(-1), -1))
        return X, np.where(y == self._seen.index(self.classes[1]), 1.0, -1.0) if self._labels else y

    def about(self) -> dict[str, Any]:
        """What was read, once it has been."""
        about = {"file": self.name, "rows": self.rows, "target": self.target, "features": self.features}
        return about | {"notes": self.notes} | ({"classes": self.classes} if self._labels else {})

    @property
    def classes(self) -> list[str]:
        """Negative, then positive: in order of size if both are numbers, and else of the alphabet."""
        try:
            return sorted(self._seen, key=float)
        except ValueError:
            return sorted(self._seen, key=str.casefold)

    def _open(self, path: Path) -> TextTable | ParquetTable:
        piped, suffix = str(path) == "-", path.suffix.lower()
        if not piped and (path.is_dir() or not path.exists()):
            raise UserError("this is a folder, not a table" if path.is_dir() else f"there is no file {path}")
        if suffix in _WORKBOOKS:
            raise UserError(f"{suffix} files are not read. Save the table as CSV, TSV or Parquet.")
        if suffix in (".parquet", ".pq"):
            return ParquetTable(path, self._layout, self._labels)
        binary = sys.stdin.buffer if piped else path.open("rb")
        if suffix == ".gz":
            binary = pa.input_stream(binary, compression="gzip")
        return TextTable(io.TextIOWrapper(binary, self._layout.encoding), self._layout, self._labels)

    def _codes(self, column: pa.ChunkedArray, where: Callable[[int], str]) -> np.ndarray:
        encoded = column.fill_null("").combine_chunks().dictionary_encode()
        labels, indices = list(map(composed, encoded.dictionary.to_pylist())), encoded.indices.to_numpy()
        for place, label in enumerate(labels):  # in order of appearance
            if label in self._seen:
                continue
            if label in MISSING or len(self._seen) == 2:
                problem = f"{quoted(label)} is a third class, after {listed(self._seen)}. There must be two"
                if label in MISSING:
                    problem = "the label is missing. Fill it in, or remove the row"
                elif len({name.casefold() for name in (label, *self._seen)}) < 3:
                    problem += ", each spelt in one way"
                row = int(np.argmax(indices == place))
                raise UserError(f"{where(row)}, column {quoted(self.target)}: {problem}.")
            self._seen.append(label)
        return np.array([self._seen.index(label) for label in labels])[indices]

    @contextmanager
    def _naming_the_file(self) -> Iterator[None]:
        option = self._layout.option
        try:
            yield
        except UnicodeError:
            raise UserError(
                f"{self.name}: this is not {self._layout.encoding.removesuffix('-sig')} text. "
                "Name its encoding, such as "
                f"{option('encoding', 'cp1252')} or {option('encoding', 'utf-16')}. "
                "A gzip or Parquet file needs a name that ends in .gz or .parquet."
            ) from None
        except (UserError, OSError, csv.Error, pa.ArrowException) as error:
            raise UserError(f"{self.name}: {error}") from None
