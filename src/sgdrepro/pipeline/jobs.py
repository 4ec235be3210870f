"""A job is one call of a step. Its artifact's path holds a hash of everything that decides its content."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from sgdrepro.errors import UserError
from sgdrepro.pipeline.project import CACHE
from sgdrepro.pipeline.sources import Sources, checksum, sources_of

# Each stage has a rule of its own, and a folder in the cache.
SUFFIXES = {
    "data": ".npz",
    "tune": ".npz",
    "runs": ".npz",
    "bounds": ".npz",
    "claims": ".json",
    "figures": ".zip",
    "ledger": ".json",
    "report": ".zip",
}


@dataclass(frozen=True, eq=False)
class Job:
    """Calls `step`, "module:function" under `pipeline.steps`, with keyword arguments from four places.

    `params` are JSON values; `inputs` arrive loaded; `files` arrive as paths and count by their content, and
    a Python file by its imports too; `unkeyed` are JSON values that cannot change the result.
    """

    stage: str
    name: str
    step: str
    params: dict[str, Any] = field(default_factory=dict)
    inputs: dict[str, "Job | list[Job]"] = field(default_factory=dict)
    files: dict[str, Path] = field(default_factory=dict)
    unkeyed: dict[str, Any] = field(default_factory=dict)
    mem_mb: int = 400
    minutes: int = 10
    threads: int = 1
    gpus: int = 0

    @property
    def module(self) -> str:
        return "sgdrepro.pipeline.steps." + self.step.partition(":")[0]

    @cached_property
    def sources(self) -> Sources:
        scripts = tuple(path for path in self.files.values() if path.suffix == ".py" and self.stage != "data")
        # Every artifact passes through `store`, whether or not its step imports it.
        return sources_of(self.module, scripts, also=("sgdrepro.pipeline.store",))

    @cached_property
    def file_checksums(self) -> dict[str, str]:
        try:
            return {argument: checksum(path) for argument, path in self.files.items()}
        except OSError as error:
            raise UserError(f"{self.name}: cannot read {error.filename}: {error.strerror}") from None

    @cached_property
    def key(self) -> str:
        decisive = [self.step, self.params, self._inputs_as("key"), self.file_checksums, asdict(self.sources)]
        return hashlib.sha256(json.dumps(decisive).encode()).hexdigest()[:16]

    @property
    def id(self) -> str:
        return f"{self.name}-{self.key}"

    @cached_property
    def path(self) -> str:
        return f"{CACHE}/{self.stage}/{self.id}{SUFFIXES[self.stage]}"

    @property
    def spec_path(self) -> str:
        return f"{CACHE}/specs/{self.stage}/{self.id}.json"

    @property
    def parents(self) -> list["Job"]:
        return [job for given in self.inputs.values() for job in (given if isinstance(given, list) else [given])]

    def lineage(self) -> Iterator["Job"]:
        """This job and all that it needs, needs first. A job that several need comes more than once."""
        for parent in self.parents:
            yield from parent.lineage()
        yield self

    def spec(self) -> dict[str, Any]:
        """What `pipeline.execute` needs to run it."""
        return {
            "module": self.module,
            "function": self.step.partition(":")[2],
            "params": self.params | self.unkeyed,
            "inputs": self._inputs_as("path"),
            "files": {
                argument: {"path": str(path), "sha256": self.file_checksums[argument]}
                for argument, path in self.files.items()
            },
            "sources": self.sources.files,
            "threads": self.threads,
            "output": self.path,
        }

    def _inputs_as(self, attribute: str) -> dict[str, Any]:
        return {
            name: [getattr(job, attribute) for job in given] if isinstance(given, list) else getattr(given, attribute)
            for name, given in self.inputs.items()
        }
