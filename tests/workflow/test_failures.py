"""After each mishap the same command, with no repair, ends with the bytes of a clean run."""

import os
import re
import resource
import shutil
import signal
import subprocess
import sys

from workflow.support import STAGES, TIMEOUT, ended, heed_ctrl_c

from sgdrepro.pipeline.store import PARTIAL


def leftovers(project):
    return [path for name in ("results", "out") for path in (project.root / name).rglob(f"*{PARTIAL}")]


def test_kill_9_in_every_stage(clean, warm):
    for name in ("results", "out"):
        shutil.rmtree(warm.root / name)
    remaining = {*STAGES, "tiny"}  # the last is the output folder
    while remaining:
        # The worst moment: the receipt is in place, and the artifact is written but not yet renamed.
        with warm.held("os.rename", rf"^\w+/({'|'.join(remaining)})/[^/]+\.(npz|json|zip|pdf)$") as (process, path):
            os.killpg(process.pid, signal.SIGKILL)
        assert leftovers(warm)
        remaining.remove(path.split("/")[1])

    assert warm.run().computed == []
    assert warm.published() == clean.published()
    assert not leftovers(warm)


def test_ctrl_c_while_computing_and_while_publishing(clean, warm):
    shutil.rmtree(warm.root / "results")
    shutil.rmtree(warm.output)
    # The ledger's job is first forked from the standby. In the next run, too few jobs are left for one.
    for pattern in (*[r"^results/ledger/[^/]+\.json$"] * 2, r"^out/.*\.png$"):
        with warm.held("os.rename", pattern) as (process, _):
            os.killpg(process.pid, signal.SIGINT)
            text = process.communicate(timeout=TIMEOUT)[0]
        assert process.returncode != 0
        assert "Traceback" not in text

    warm.run()
    assert warm.published() == clean.published()
    assert not leftovers(warm)


def test_ctrl_c_works_in_a_test_that_was_started_with_it_ignored():
    script = "import signal; print(signal.getsignal(signal.SIGINT) is signal.default_int_handler)"
    earlier = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        assert subprocess.check_output([sys.executable, "-c", script], preexec_fn=heed_ctrl_c).strip() == b"True"
    finally:
        signal.signal(signal.SIGINT, earlier)


def test_a_disk_that_takes_no_more(clean, warm):
    [sample] = warm.artifacts("data")
    limit = sample.stat().st_size - 1
    sample.unlink()

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    failed = warm.run(succeeds=False, preexec_fn=limit_files)

    assert re.search(rf"File too large: .*{sample.name}", failed.text)
    assert not sample.exists()
    assert not leftovers(warm)
    assert warm.run().computed == ["data"]
    assert warm.published() == clean.published()


def test_damaged_artifacts_are_recomputed_but_not_by_a_dry_run(clean, warm):
    [sample], [run], [ledger] = map(warm.artifacts, ("data", "runs", "ledger"))
    sample.write_bytes(sample.read_bytes()[:100])
    before = ledger.stat()
    ledger.write_bytes(ledger.read_bytes().replace(b'"claims"', b'"clalms"'))
    os.utime(ledger, ns=(before.st_atime_ns, before.st_mtime_ns))
    run.with_name(run.name + ".receipt").write_text("[")
    (warm.output / "sweep.csv").unlink()

    assert warm.run("--dry-run").text.count("does not match its checksum") == 3
    assert sample.stat().st_size == 100
    assert warm.sgdrepro("cache", "tiny.yaml", "--list").stdout.count("damaged  ") == 3

    assert warm.run().computed == ["data", "ledger", "runs"]
    assert len(list(warm.root.glob("results/damaged/*"))) == 3
    assert warm.published() == clean.published()


def test_an_artifact_damaged_in_mid_run_is_not_used(clean, warm):
    [run], [result] = map(warm.artifacts, ("runs", "bounds"))
    result.unlink()
    with warm.held("open", r"robust_runs/gather\.py") as (process, _):
        run.write_bytes(run.read_bytes() + b" ")
        warm.release()
        text = process.communicate(timeout=TIMEOUT)[0]

    assert f"{run.name} does not match its checksum" in text
    assert not result.exists()


def test_a_source_edited_in_mid_run_stores_nothing_under_the_old_key(clean, warm):
    [result] = warm.artifacts("bounds")
    result.unlink()
    name = "src/sgdrepro/robust/bounds.py"
    original = (warm.root / name).read_bytes()
    # The job has checked its sources and imported them by the time that it opens its input.
    for undone in (False, True):
        with warm.held("open", r"^results/runs/") as (process, _):
            warm.append(name)
            if undone:
                (warm.root / name).write_bytes(original)
            warm.release()
            text = process.communicate(timeout=TIMEOUT)[0]
        assert process.returncode != 0
        assert "robust/bounds.py changed during the run" in text
        assert not result.exists()
        (warm.root / name).write_bytes(original)

    assert warm.run().computed == ["bounds"]
    assert warm.published() == clean.published()


def test_the_second_of_two_runs_waits_and_says_so(clean, warm):
    shutil.rmtree(warm.root / "results/ledger")
    with warm.held("os.rename", r"^results/ledger/.*json$") as (first, _), ended(warm.start()) as second:
        assert any("Waiting for it to end" in line for line in second.stdout)
        assert second.poll() is None
        warm.release()
        texts = [process.communicate(timeout=TIMEOUT)[0] for process in (first, second)]

    assert (first.returncode, second.returncode) == (0, 0), texts
    assert ["To run: " in text for text in texts] == [True, False]
    assert warm.published() == clean.published()


def test_a_failed_job_shows_its_cause_and_its_log(warm):
    warm.append("src/sgdrepro/pipeline/judging.py", "raise RuntimeError('the ' + 'cause')\n")

    text = warm.run(succeeds=False).text

    assert "RuntimeError: the cause" in text
    log = re.search(r"results/logs/claims/\S+\.log", text)[0]
    assert "the cause" in (warm.root / log).read_text()
