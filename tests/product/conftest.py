import os
import subprocess
import sys

import pytest

from sgdrepro.pipeline.project import ROOT


def check(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, (done.stdout + done.stderr)[-6000:]
    return done


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """Runs `sgdrepro …` from a built wheel, in a folder that starts empty."""
    base = tmp_path_factory.mktemp("wheel")
    check(sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", base, cwd=ROOT)
    site, folder = base / "site", base / "empty"
    check(sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--target", site, *base.glob("*.whl"))
    folder.mkdir()
    options = dict(cwd=folder, env=os.environ | {"PYTHONPATH": str(site)})
    where = check(sys.executable, "-c", "from sgdrepro.pipeline.project import ROOT; print(ROOT)", **options)
    assert where.stdout.startswith(str(site.resolve()))

    def sgdrepro(*arguments, ok=True):
        command = (sys.executable, site / "bin/sgdrepro", *arguments)
        return check(*command, **options) if ok else subprocess.run(command, capture_output=True, text=True, **options)

    sgdrepro.folder, sgdrepro.site = folder, site
    return sgdrepro


@pytest.fixture(scope="session")
def quick_run(installed):
    return installed("reproduce", "--cores", "4", "--configfile", "config/quick.yaml")


@pytest.fixture(scope="session")
def quick(installed, quick_run):
    """The output folder of the real workflow on the quick config."""
    return installed.folder / "out/quick"
