"""Parquet files, batch by batch."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet

from sgdrepro.errors import UserError
from sgdrepro.tables.layout import Layout, quoted
from sgdrepro.tables.text import Chunk

_BATCH_VALUES = 1 << 18
_NUMERIC = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_boolean)


class ParquetTable:
    def __init__(self, path: Path, layout: Layout, labels: bool) -> None:
        self._file = pa.parquet.ParquetFile(path, buffer_size=1 << 16, pre_buffer=False)
        schema = self._file.schema_arrow
        # pandas stores an index that has no name as a column.
        index = [name for name in schema.names if name.startswith("__index_level_")]
        header = [name for name in schema.names if name not in index]
        self.columns = columns = layout.columns(header)
        self.notes = ["The data frame's index is not read."] * bool(index)
        self._used = [header[place] for place in (*columns.features, columns.target)]
        self._types = [pa.float64()] * len(columns.features) + [pa.string() if labels else pa.float64()]
        for name in self._used[: len(self._used) - labels]:
            kind = schema.field(name).type
            if not any(test(kind) for test in _NUMERIC):
                drop = f", or leave it out with {layout.option('drop', name)}" * (name != self._used[-1])
                raise UserError(f"column {quoted(name)} holds {kind}, not numbers. Convert it{drop}")
            if pa.types.is_boolean(kind):
                self.notes.append(f"Column {quoted(name)} is read as 0 for false and 1 for true.")

    def chunks(self) -> Iterator[Chunk]:
        first, size = 1, _BATCH_VALUES // len(self._used)
        schema = pa.schema(zip(self._used, self._types, strict=True))
        for batch in self._file.iter_batches(size, columns=self._used, use_threads=False):

            def where(row: int, first: int = first) -> str:
                return f"row {first + row}"

            yield pa.table(batch).select(self._used).cast(schema, safe=False), where
            first += len(batch)
