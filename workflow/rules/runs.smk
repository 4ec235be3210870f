rule tune:
    """Choose hyperparameters on replications that are not reported."""
    input:
        ancient(wiring.inputs("tune")),
    output:
        "results/tune/{job}.npz",
    log:
        "results/logs/tune/{job}.log",
    threads: wiring.threads("tune")
    resources:
        **wiring.resources("tune"),
    message:
        "tune {wildcards.job}"
    shell:
        EXECUTE


rule runs:
    """Run every method that shares one sample."""
    input:
        ancient(wiring.inputs("runs")),
    output:
        "results/runs/{job}.npz",
    log:
        "results/logs/runs/{job}.log",
    threads: wiring.threads("runs")
    resources:
        **wiring.resources("runs"),
    message:
        "runs {wildcards.job}"
    shell:
        EXECUTE_ALOUD
