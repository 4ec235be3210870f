rule bounds:
    """Gather an experiment's runs, and evaluate its bounds and predictions."""
    input:
        ancient(wiring.inputs("bounds")),
    output:
        "results/bounds/{job}.npz",
    log:
        "results/logs/bounds/{job}.log",
    threads: wiring.threads("bounds")
    resources:
        **wiring.resources("bounds"),
    message:
        "bounds {wildcards.job}"
    shell:
        EXECUTE
