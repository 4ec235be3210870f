rule figures:
    """Execute one experiment's notebook."""
    input:
        ancient(wiring.inputs("figures")),
    output:
        "results/figures/{job}.zip",
    log:
        "results/logs/figures/{job}.log",
    threads: wiring.threads("figures")
    resources:
        **wiring.resources("figures"),
    message:
        "figures {wildcards.job}"
    shell:
        EXECUTE


rule report:
    """Write report.html."""
    input:
        ancient(wiring.inputs("report")),
    output:
        "results/report/{job}.zip",
    log:
        "results/logs/report/{job}.log",
    threads: wiring.threads("report")
    resources:
        **wiring.resources("report"),
    message:
        "report {wildcards.job}"
    shell:
        EXECUTE


# Each experiment's name is a target, which publishes its figure alone.
for experiment in wiring.plan.chains:

    rule:
        name:
            experiment
        localrule: True
        input:
            wiring.artifacts(experiment),
        log:
            f"results/logs/publish/{experiment}.log",
        params:
            spec=wiring.publication_spec(experiment),
        message:
            f"publish {experiment}"
        shell:
            PUBLISH
