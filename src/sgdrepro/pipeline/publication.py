"""`python -m sgdrepro.pipeline.publication SPEC`: copy artifacts to the output folder, and write `run.json`."""

import fcntl
import hashlib
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sgdrepro.errors import UserError, exit_on_failure
from sgdrepro.pipeline import guard, store
from sgdrepro.pipeline.project import CACHE
from sgdrepro.pipeline.sources import checksum

RECORD = "run.json"


def published_files(spec: dict[str, Any]) -> Iterator[tuple[str, bytes, dict[str, Any]]]:
    """Each file's name, its content, and its entry in `run.json`."""
    for item in spec["items"]:
        artifact = guard.checked(Path(item["artifact"]))
        contents = {item["file"]: artifact.read_bytes()} if item["file"] else store.load(artifact)
        for name, content in contents.items():
            yield name, content, {"key": item["key"], "sha256": hashlib.sha256(content).hexdigest()}


def record_of(spec: dict[str, Any], files: dict[str, Any]) -> bytes:
    return store.to_json({"config": spec["config"], "files": dict(sorted(files.items()))})


def publish(spec: dict[str, Any]) -> None:
    # Two targets of one run publish at the same time, and each adds to the record.
    with (CACHE / ".publishing").open("w") as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        _publish(spec, Path(spec["output"]))


def _publish(spec: dict[str, Any], output: Path) -> None:
    earlier = _earlier_files(output / RECORD)
    files = {}
    for name, content, entry in published_files(spec):
        files[name] = entry
        if not _holds(output / name, entry):
            store.write(output / name, content)

    for name, entry in earlier.items():
        path = output / name
        if name in files or not _holds(path, entry) or not path.resolve().is_relative_to(output.resolve()):
            continue
        if spec["whole_run"]:
            path.unlink()  # only what an earlier run published, and nobody has changed since
        else:
            files[name] = {"key": entry["key"], "sha256": entry["sha256"]}
            if entry["key"] not in spec["current_keys"]:
                files[name]["outdated"] = True
    store.write(output / RECORD, record_of(spec, files))
    for name in [*files, RECORD]:
        store.remove_leftovers(output / name)


def _earlier_files(record: Path) -> dict[str, Any]:
    try:
        return store.load(record)["files"]
    except UserError:
        raise  # a newer format must not be overwritten
    except (FileNotFoundError, ValueError, KeyError, AttributeError):
        return {}


def _holds(path: Path, entry: dict[str, Any]) -> bool:
    return path.is_file() and checksum(path) == entry["sha256"]


if __name__ == "__main__":
    with exit_on_failure():
        publish(store.load(Path(sys.argv[1])))
