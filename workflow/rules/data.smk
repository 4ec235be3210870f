rule data:
    """Draw a sample, or read a data set."""
    input:
        ancient(wiring.inputs("data")),
    output:
        "results/data/{job}.npz",
    log:
        "results/logs/data/{job}.log",
    threads: wiring.threads("data")
    resources:
        **wiring.resources("data"),
    message:
        "data {wildcards.job}"
    shell:
        EXECUTE_ALOUD
