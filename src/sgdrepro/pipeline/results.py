"""The raw arrays of a published run."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from sgdrepro.errors import UserError
from sgdrepro.pipeline import store


class Results(Mapping[str, dict[str, Any]]):
    """Experiments by name, each read when it is asked for."""

    def __init__(self, folder: Path) -> None:
        self._paths = {path.stem: path for path in sorted(folder.glob("arrays/*.npz"))}
        if not self._paths:
            raise UserError(f"{folder} holds no arrays. Run `snakemake --cores 8` first, or name its output folder.")

    def __getitem__(self, name: str) -> dict[str, Any]:
        if name not in self._paths:
            raise KeyError(f"this run has no experiment {name!r}; it has {', '.join(self)}")
        return store.load(self._paths[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)

    def __repr__(self) -> str:
        return f"Results({', '.join(self)})"


def load_results(folder: str | Path | None = None) -> Results:
    """The experiments published in `folder`: by default `figures`, here or one folder up, as from `notebooks`.

    Each is a dict with its `name`, `kind`, `seed` and `settings`, and arrays whose first axis is the replication.
    """
    if folder is None:
        folder = "figures" if Path("figures").is_dir() else "../figures"
    return Results(Path(folder))
