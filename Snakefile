import sys

from sgdrepro.pipeline.wiring import Wiring, drop_idle_rate_limit

# Checks the config, works out every job and its key, and takes the cache's lock.
wiring = Wiring(workflow, config)

# glibc would hand each freed array back to the system and fault it in again, which doubles some jobs' time.
KEEP_MEMORY = "MALLOC_TRIM_THRESHOLD_=268435456 MALLOC_MMAP_THRESHOLD_=33554432 "
# Every rule runs its job from a spec, which `onstart` writes.
EXECUTE = KEEP_MEMORY + "{sys.executable:q} -m sgdrepro.pipeline.execute results/specs/{rule}/{wildcards.job}.json > {log:q} 2>&1"
# The same, with a descriptor on which a long job reports its progress past its log.
EXECUTE_ALOUD = "SGDREPRO_PROGRESS=3 3>&2 " + EXECUTE
PUBLISH = "{sys.executable:q} -m sgdrepro.pipeline.publication {params.spec:q} > {log:q} 2>&1"


include: "workflow/rules/data.smk"
include: "workflow/rules/runs.smk"
include: "workflow/rules/bounds.smk"
include: "workflow/rules/claims.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/bundle.smk"


# Publishing has no output, so it always runs: in a fresh clone the committed figures would look up to date.
rule all:
    """Publish every selected experiment, the ledger and the report."""
    default_target: True
    localrule: True
    input:
        wiring.artifacts(),
    log:
        "results/logs/publish/all.log",
    params:
        spec=wiring.publication_spec(),
    message:
        "publish"
    shell:
        PUBLISH


onstart:
    wiring.write_specs()
    drop_idle_rate_limit(workflow)


onsuccess:
    print(wiring.summary(), file=sys.stderr)


onerror:
    print(wiring.advice(), file=sys.stderr)
