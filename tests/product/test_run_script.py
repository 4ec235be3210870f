"""`./run`, with a stand-in for Python that records what it is asked to do."""

import shutil
import subprocess

import pytest

from sgdrepro.pipeline.project import ROOT

PYTHON = """#!/bin/sh
case "$*" in
  *version_info*) exit {status} ;;
  *_base_executable*) echo "$0" ;;
  "-I -m venv"*) mkdir -p "$4/bin" && cp "$0" "$4/bin/python" && echo "$0" >> "$HOME/builds" ;;
  "-I -m pip"*--requirement*) for last; do :; done; test ! -e "$HOME/offline" && cat "$last" >> "$HOME/asked" ;;
esac
"""


@pytest.fixture
def home(tmp_path):
    (tmp_path / "bin").mkdir()
    for tool in ("awk", "cat", "cksum", "cp", "dirname", "env", "grep", "mkdir", "rm", "xargs"):
        (tmp_path / "bin" / tool).symlink_to(shutil.which(tool))
    (tmp_path / "project").mkdir()
    for name in ("run", "requirements.lock", "requirements-run.lock", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path / "project")
    return tmp_path


def install(home, name, supported=True):
    (home / "bin" / name).write_text(PYTHON.format(status=0 if supported else 1))
    (home / "bin" / name).chmod(0o755)


def run(home, folder="project", command="env", **variables):
    environment = {"PATH": str(home / "bin"), "HOME": str(home), **variables}
    return subprocess.run([home / folder / "run", *command.split()], env=environment, capture_output=True, text=True)


def builds(home):
    return (home / "builds").read_text().splitlines()


def test_an_unsupported_python_gets_the_remedy_or_a_replacement(home):
    install(home, "python3", supported=False)
    refused = run(home)
    assert refused.returncode == 1 and "found no Python 3.11, 3.12 or 3.13" in refused.stderr
    install(home, "python3.12")
    assert f"PATH={home}/project/.venv/bin:" in run(home).stdout
    assert builds(home) == [str(home / "bin/python3.12")]


def test_the_environment_is_rebuilt_when_half_built_outdated_or_moved_and_only_then(home):
    install(home, "python3")
    (home / "offline").touch()
    assert "the installation failed" in run(home).stderr
    (home / "offline").unlink()
    assert run(home).returncode == run(home).returncode == 0
    assert len(builds(home)) == 2
    (home / "project/requirements.lock").write_text("numpy==2.3.0\n")
    run(home)
    (home / "project").rename(home / "déjà vu")
    assert run(home, "déjà vu").returncode == 0
    assert len(builds(home)) == 4


@pytest.mark.parametrize(
    ("command", "variables"),
    [
        ("env", {}),
        ("snakemake --profile profiles/slurm", {}),
        ("sgdrepro reproduce --executor=slurm", {}),
        ("snakemake -e slurm", {}),
        ("snakemake", {"SNAKEMAKE_PROFILE": "mine"}),
    ],
)
def test_the_workflow_gets_its_own_lock_and_anything_else_adds_the_rest_once(home, command, variables):
    install(home, "python3")
    for name in ("snakemake", "sgdrepro"):
        (home / "bin" / name).symlink_to(shutil.which("true"))

    def asked_by(command, **variables):
        (home / "asked").write_text("")
        assert run(home, command=command, **variables).returncode == 0
        return sorted((home / "asked").read_text().splitlines())

    assert asked_by("snakemake --cores 8") == sorted((ROOT / "requirements-run.lock").read_text().splitlines())
    assert asked_by("sgdrepro claims") == []
    assert asked_by(command, **variables) == sorted((ROOT / "requirements.lock").read_text().splitlines())
    assert asked_by(command, **variables) == asked_by("snakemake") == []
    assert len(builds(home)) == 1
