"""`python -m sgdrepro.pipeline.publication SPEC`: copy artifacts to the output folder, and write `run.json`."""

import hashlib
import sys
from pathlib import Path
from typing import Any

from sgdrepro.errors import UserError
from sgdrepro.pipeline import store
from sgdrepro.pipeline.sources import checksum


def publish(spec: dict[str, Any]) -> None:
    output = Path(spec["output"])
    record = output / "run.json"
    earlier = _earlier_files(record)
    files = {}
    for item in spec["items"]:
        artifact = Path(item["artifact"])
        contents = {item["file"]: artifact.read_bytes()} if item["file"] else store.load(artifact)
        for name, content in contents.items():
            files[name] = {"key": item["key"], "sha256": hashlib.sha256(content).hexdigest()}
            if not _holds(output / name, files[name]):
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
    store.write(record, store.to_json({"config": spec["config"], "files": dict(sorted(files.items()))}))


def _earlier_files(record: Path) -> dict[str, Any]:
    try:
        return store.load(record)["files"]
    except UserError:
        raise  # a newer format must not be overwritten
    except (FileNotFoundError, ValueError):
        return {}


def _holds(path: Path, entry: dict[str, Any]) -> bool:
    return path.is_file() and checksum(path) == entry["sha256"]


if __name__ == "__main__":
    try:
        publish(store.load(Path(sys.argv[1])))
    except (UserError, OSError) as error:
        sys.exit(f"error: {error}")
