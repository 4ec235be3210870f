"""Real jobs, run in this process, where a test can tamper with them."""

from sgdrepro.pipeline.execute import perform


def run(job):
    parents = {parent.path: parent for parent in job.parents}
    return perform(job.spec(), lambda path: run(parents[path]))
