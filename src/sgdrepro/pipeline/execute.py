"""`python -m sgdrepro.pipeline.execute SPEC`: run one job, and store its artifact with a receipt."""

import gc
import hashlib
import os
import platform
import re
import resource
import sys
import time
from importlib import import_module
from pathlib import Path
from typing import Any

from sgdrepro.errors import exit_on_failure
from sgdrepro.pipeline import guard, store
from sgdrepro.pipeline.project import PACKAGE
from sgdrepro.pipeline.sources import checksum

# The number of BLAS threads changes the order of sums, so it never follows the machine.
THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def execute(spec: dict[str, Any]) -> None:
    started = time.time()
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, str(spec["threads"])))
    stamps = _stamps(spec)
    gc.disable()  # imports make many objects and no garbage
    step = getattr(import_module(spec["module"]), spec["function"])
    gc.freeze()
    gc.enable()
    inputs = {
        name: list(map(_load, given)) if isinstance(given, list) else _load(given)
        for name, given in spec["inputs"].items()
    }
    files = {name: Path(file["path"]) for name, file in spec["files"].items()}
    output = Path(spec["output"])
    content = store.encode(step(**spec["params"], **inputs, **files), output.suffix)
    # An edit that was undone again may still have been read, and only its timestamp shows it.
    for path, stamp in _stamps(spec).items():
        if stamp != stamps[path]:
            raise guard.edited(path)

    usages = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    receipt = {
        "sha256": hashlib.sha256(content).hexdigest(),
        "started": round(started, 3),
        "seconds": round(time.time() - started, 3),
        "cpu_seconds": round(sum(usage.ru_utime + usage.ru_stime for usage in usages), 3),
        "memory_mb": sum(usage.ru_maxrss for usage in usages) >> (20 if sys.platform == "darwin" else 10),
        "machine": {
            "processor": _processor(),
            "system": f"{platform.system()} {platform.machine()}",
            "python": platform.python_version(),
        },
    }
    store.write(store.receipt_of(output), store.to_json(receipt))
    store.write(output, content)
    print(f"wrote {output} in {receipt['seconds']:.1f} s, using {receipt['memory_mb']} MB")


def _load(artifact: str) -> dict[str, Any]:
    return store.load(guard.checked(Path(artifact)))


def _stamps(spec: dict[str, Any]) -> dict[Path, int]:
    """When each file behind the job's key was last written. One that no longer fits the key is refused."""
    expected = {PACKAGE / name: sha256 for name, sha256 in spec["sources"].items()}
    expected |= {Path(file["path"]): file["sha256"] for file in spec["files"].values()}
    stamps = {path: path.stat().st_mtime_ns for path in expected}
    for path, sha256 in expected.items():
        if checksum(path) != sha256:
            raise guard.edited(path)
    return stamps


def _processor() -> str:
    if sys.platform != "linux":
        return platform.processor()
    named = re.search(r"^model name\s*: (.+)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return named[1] if named else platform.machine()  # Arm processors give no name


if __name__ == "__main__":
    with exit_on_failure():
        execute(store.load(Path(sys.argv[1])))
