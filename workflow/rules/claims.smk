rule claims:
    """Judge the claims that one experiment bears on."""
    input:
        ancient(wiring.inputs("claims")),
    output:
        "results/claims/{job}.json",
    log:
        "results/logs/claims/{job}.log",
    threads: wiring.threads("claims")
    resources:
        **wiring.resources("claims"),
    message:
        "claims {wildcards.job}"
    shell:
        EXECUTE


rule ledger:
    """Merge the verdicts of all experiments."""
    input:
        ancient(wiring.inputs("ledger")),
    output:
        "results/ledger/{job}.json",
    log:
        "results/logs/ledger/{job}.log",
    threads: wiring.threads("ledger")
    resources:
        **wiring.resources("ledger"),
    message:
        "ledger {wildcards.job}"
    shell:
        EXECUTE
