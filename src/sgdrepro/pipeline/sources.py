"""What a step's result depends on besides its inputs: the source files and libraries that it imports.

A module that reads files of its own lists them, relative to its folder, in a literal named `ASSETS`.
"""

import ast
import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path

import sgdrepro
from sgdrepro.errors import UserError
from sgdrepro.pipeline.project import PACKAGE

# Import name → distribution, for the libraries whose version can change a stored byte.
LIBRARIES = {
    "latex2mathml": "latex2mathml",
    "llvmlite": "llvmlite",
    "matplotlib": "matplotlib",
    "mpmath": "mpmath",
    "numba": "numba",
    "numpy": "numpy",
    "PIL": "pillow",
    "pyarrow": "pyarrow",
    "scipy": "scipy",
    "sklearn": "scikit-learn",
    "torch": "torch",
}


@dataclass(frozen=True)
class Sources:
    files: dict[str, str]  # path inside the package → SHA-256
    libraries: dict[str, str]  # distribution → version


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def sources_of(module: str, scripts: tuple[Path, ...] = (), also: tuple[str, ...] = ()) -> Sources:
    """Everything that `module`, `scripts` and the modules in `also` import, directly or not."""
    pending = [module, *also, *(name for script in scripts for name in _read(script)[0])]
    seen: set[str] = set()
    files: set[Path] = set()
    while pending:
        name = pending.pop()
        if name in seen:
            continue
        seen.add(name)
        parent, _, last = name.rpartition(".")
        if parent:
            pending.append(parent)
        if parent == "sgdrepro" and last in sgdrepro.EXPORTS:
            pending.append(sgdrepro.EXPORTS[last])
        if path := _file_of(name):
            imports, assets = _read(path)
            pending += imports
            files |= {path, *assets}
    return Sources(
        files={path.relative_to(PACKAGE).as_posix(): _checksum_once(path) for path in sorted(files)},
        libraries={LIBRARIES[name]: _version(LIBRARIES[name]) for name in sorted(seen & set(LIBRARIES))},
    )


_checksum_once = cache(checksum)


@cache
def _version(distribution: str) -> str:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return "not installed"


@cache
def _file_of(module: str) -> Path | None:
    top, *parts = module.split(".")
    if top != "sgdrepro":
        return None
    base = PACKAGE.joinpath(*parts)
    return next((path for path in (base / "__init__.py", base.with_suffix(".py")) if path.is_file()), None)


@cache
def _read(path: Path) -> tuple[list[str], list[Path]]:
    """The names that a file imports, and its assets."""
    try:
        tree = ast.parse(path.read_bytes())
    except SyntaxError as error:
        raise UserError(f"{path}, line {error.lineno}: {error.msg}") from None
    names: list[str] = []
    assets: list[Path] = []
    for node in _statements(tree.body):
        match node:
            case ast.Import():
                names += [alias.name for alias in node.names]
            case ast.ImportFrom(level=level) if level:
                raise UserError(
                    f"{path}, line {node.lineno}: cache keys do not follow a relative import; "
                    "write `from sgdrepro… import …`"
                )
            case ast.ImportFrom():
                names += [f"{node.module}.{alias.name}" for alias in node.names]
            case ast.Assign(targets=[ast.Name(id="ASSETS")]):
                assets += [file for pattern in ast.literal_eval(node.value) for file in path.parent.glob(pattern)]
    return names, assets


def _statements(body: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Every statement that can run, at any depth."""
    for node in body:
        if isinstance(node, ast.If) and getattr(node.test, "id", None) == "TYPE_CHECKING":
            continue
        yield node
        for field in ("body", "orelse", "finalbody", "handlers", "cases"):
            yield from _statements(getattr(node, field, ()))
