"""How a table is written, and which of its columns are used. Nothing here reads a file."""

import difflib
import json
import shlex
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from sgdrepro.errors import UserError

MAX_FEATURES = 2_000  # whitening takes d² memory and d³ time
MAX_VALUES = 50_000_000  # rows times columns, where a table is held in memory


def quoted(text: str) -> str:
    """A user's text in a message: short, and with control characters escaped."""
    return repr(text if len(text) <= 40 else text[:40] + "…")


def listed(names: Sequence[str]) -> str:
    return ", ".join(map(quoted, names[:12])) + ", …" * (len(names) > 12)


def composed(text: str) -> str:
    """An accented letter can be stored in two ways that look the same."""
    return unicodedata.normalize("NFC", text.strip())


def same_name(a: str, b: str) -> bool:
    return composed(a).casefold() == composed(b).casefold()


@dataclass(frozen=True)
class Columns:
    names: list[str]  # all of the table's
    features: list[int]
    target: int
    blank: list[int]  # without a name, as a trailing delimiter makes them; they must hold nothing


@dataclass(frozen=True)
class Layout:
    target: str
    features: Sequence[str] = ()  # by default, all other columns
    drop: Sequence[str] = ()
    delimiter: str | None = None  # by default, the one that makes the target a cell of the header
    decimal: str = "."
    encoding: str = "utf-8-sig"
    skip_rows: int = 0
    in_config: bool = False  # whether messages spell an option as a key or as a flag

    def option(self, name: str, value: str | int) -> str:
        if self.in_config:
            return f"`{name}: {json.dumps([value] if name == 'drop' else value, ensure_ascii=False)}`"
        return f"--{name.replace('_', '-')} {shlex.quote(str(value))}"

    def columns(self, header: Sequence[str]) -> Columns:
        names = [name.strip() or f"column{place + 1}" for place, name in enumerate(header)]
        target = place_of(self.target, names)
        if self.features:
            features = list(dict.fromkeys(place_of(name, names) for name in self.features))
            if target in features:
                raise UserError(f"{quoted(names[target])} is the target, and cannot be a feature too")
        else:
            features = [place for place in range(len(names)) if place != target]
        dropped = {place_of(name, names) for name in self.drop}
        features = [place for place in features if place not in dropped]
        blank = [place for place in features if not (self.features or header[place].strip())]
        features = [place for place in features if place not in blank]
        if not features:
            raise UserError(f"there is no column to predict {quoted(names[target])} from")
        if len(features) > MAX_FEATURES:
            raise UserError(f"there are {len(features):,} feature columns, and the limit is {MAX_FEATURES:,}")
        counts = Counter(names)
        for place in (target, *features):
            if counts[names[place]] > 1:
                raise UserError(f"{counts[names[place]]} columns are named {quoted(names[place])}; rename them")
        return Columns(names, features, target, blank)


def place_of(name: str, names: Sequence[str]) -> int:
    """The column of this name. Letter case counts only where it tells columns apart."""
    if name in names:
        return names.index(name)
    places = [place for place, other in enumerate(names) if same_name(name, other)]
    if len(places) == 1:
        return places[0]
    close = difflib.get_close_matches(name, names, n=1)
    hint = f" Did you mean {quoted(close[0])}?" if close else ""
    raise UserError(f"there is no column {quoted(name)}.{hint} The columns are {listed(names)}.")


def checked_delimiter(text: str) -> str:
    delimiter = {"tab": "\t", r"\t": "\t"}.get(text, text)
    if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n\0':
        raise UserError(f"the delimiter must be one ASCII character, or `tab`, not {text!r}")
    return delimiter


def checked_encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise UserError(f"the encoding {name!r} is not known; try utf-8, cp1252 or utf-16") from None
    return name
