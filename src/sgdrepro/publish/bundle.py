"""`python -m sgdrepro.publish.bundle SPEC`: publish a run, and pack it as a project with a warm cache."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Any

import yaml

from sgdrepro.errors import UserError, exit_on_failure
from sgdrepro.pipeline import guard, publication, store
from sgdrepro.pipeline.project import BUNDLED_CONFIG, PACKAGE, ROOT, SOURCE, WHEELS
from sgdrepro.publish import archive, crate
from sgdrepro.publish.provenance import provenance

# Patterns, not whole folders: a user's own configs, tables and notebook outputs may lie beside these.
PROJECT = (
    "CITATION.cff",
    "LICENSE",
    "Snakefile",
    "environment.yml",
    "pyproject.toml",
    "requirements.lock",
    "run",
    "config/config.yaml",
    "config/quick.yaml",
    "config/cifar10.yaml",
    "config/*schema.json",
    "docs/**/*.md",
    "docs/**/*.png",
    "notebooks/*.py",
    "profiles/default/config.yaml",
    "profiles/slurm/config.yaml",
    "workflow/**/*.smk",
)
PROJECT_README = "README.project.md"
README = """\
# One run of sgdrepro

This archive holds one run of a workflow that reproduces two papers on SGD, and all that is needed to repeat it.
Start with `{output}/report.html`.

| path | holds |
|---|---|
| `{output}/` | Figures, their tables and arrays, the executed notebooks, the ledger `claims.json`, the report |
| `{config}` | Every setting. All random streams derive from its seed, {seeds[master]} |
| `results/` | The artifacts that the run used, which make a warm cache |
| `provenance.json` | Commit, versions, processor, and each job's inputs and cost |
| `ro-crate-metadata.json` | The files and jobs as a Workflow Run RO-Crate |
| `{project_readme}`, `docs/` | The project's manual; `docs/bundle.md` is about this archive |
| `CITATION.cff`, `LICENSE` | How to cite it, and the terms |

With Python 3.11 to 3.13, on Linux or macOS, in this folder:

```sh
sha256sum --check --quiet SHA256SUMS  # macOS: shasum -a 256 --check --quiet SHA256SUMS
./run sgdrepro verify . --rerun       # recompute without the cache, and compare
{command}
```

The last command publishes from the cache. After an edit it recomputes what the edit affects.
"""


def write_bundle(spec: dict[str, Any]) -> Path:
    files: dict[str, archive.Content] = dict(_project_files())
    record = provenance(spec, [*files, "README.md"])
    files |= {name: Path(file["path"]) for name, file in spec["inputs"].items() if file["included"]}
    expected = spec["sources"] | {name: file["sha256"] for name, file in spec["inputs"].items()}
    for name in expected.keys() & files.keys():
        if archive.sha256_of(files[name]) != expected[name]:
            raise guard.edited(Path(name))

    for job in spec["jobs"]:
        if job["included"]:
            artifact = guard.checked(Path(job["artifact"]))
            files |= {path.as_posix(): path for path in (artifact, store.receipt_of(artifact))}
    # From the artifacts, not from the output folder, which may hold other files.
    entries = {}
    for name, content, entry in publication.published_files(spec):
        files[f"{spec['folder']}/{name}"], entries[name] = content, entry
    files[f"{spec['folder']}/{publication.RECORD}"] = publication.record_of(spec, entries)
    if spec["wheels"]:
        files |= {f"wheels/{wheel.name}": wheel for wheel in _wheels()}

    files[BUNDLED_CONFIG] = yaml.safe_dump(spec["settings"], sort_keys=False, allow_unicode=True).encode()
    files["README.md"] = _readme(record).encode()
    files[archive.PROVENANCE] = store.to_json(record)
    files[crate.METADATA] = crate.describe(files, record)
    path = Path(spec["output"], "bundle.zip")
    archive.write(path, files)
    return path


def _project_files() -> dict[str, bytes]:
    """The project as a checkout lays it out, also when it runs from an installed package."""
    paths = {path.relative_to(ROOT).as_posix(): path for pattern in PROJECT for path in ROOT.glob(pattern)}
    # An unpacked bundle has the project's README under its second name already.
    paths[PROJECT_README] = ROOT / (PROJECT_README if (ROOT / PROJECT_README).exists() else "README.md")
    for path in PACKAGE.rglob("*"):
        name = path.relative_to(PACKAGE).as_posix()
        if path.is_file() and not {"_project", "__pycache__"} & set(name.split("/")):
            paths[f"{SOURCE}/{name}"] = path
    return {name: path.read_bytes() for name, path in paths.items() if "/." not in name and not name.endswith("~")}


def _readme(record: dict[str, Any]) -> str:
    text = README.format(config=BUNDLED_CONFIG, project_readme=PROJECT_README, **record)
    if not all(file["included"] for file in record["inputs"].values()):
        text += (
            "\nSome data files are left out. `inputs` in `provenance.json` gives the path and checksum of each:\n"
            "put it there before running the workflow, and name it to `verify` with `--data`.\n"
        )
    if record["extras"]:
        text += "\nThe run also needs the packages under `extras` in `provenance.json`: `./run pip install …`.\n"
    if record["off_lock"]:
        text += (
            "\nThe run used other versions than the lock's, listed under `off_lock` in `provenance.json`.\n"
            "With the lock's versions some jobs may be recomputed, and some bytes may differ.\n"
        )
    return text


def _wheels() -> list[Path]:
    """A wheel of each locked package. They are kept, since building one again may give other bytes."""
    lock = ROOT / "requirements.lock"
    platform = f"{sys.implementation.cache_tag}-{sysconfig.get_platform()}"
    folder = WHEELS / f"{platform}-{archive.sha256_of(lock)[:16]}"
    sums = folder / "checksums.json"

    def found() -> dict[str, str]:
        return {wheel.name: archive.sha256_of(wheel) for wheel in sorted(folder.glob("*.whl"))}

    if not sums.exists() or sums.read_bytes() != store.to_json({"wheels": found()}):
        shutil.rmtree(folder, ignore_errors=True)
        command = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "-r", str(lock), "-w", str(folder)]
        if subprocess.run(command, env=os.environ | {"SOURCE_DATE_EPOCH": "315532800"}).returncode:
            raise UserError("pip could not gather the wheels; its reason is above")
        store.write(sums, store.to_json({"wheels": found()}))
    return sorted(folder.glob("*.whl"))


if __name__ == "__main__":
    with exit_on_failure():
        spec = store.load(Path(sys.argv[1]))
        publication.publish(spec)
        print(f"wrote {write_bundle(spec)}")
