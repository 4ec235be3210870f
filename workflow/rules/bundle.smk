# Like publishing, bundling has no output and always runs: it also packs files that no key covers.
rule bundle:
    """Publish the run, and write bundle.zip beside it."""
    localrule: True
    input:
        wiring.artifacts(),
    log:
        "results/logs/publish/bundle.log",
    params:
        spec=wiring.publication_spec("bundle"),
    message:
        "bundle"
    shell:
        "{sys.executable:q} -m sgdrepro.publish.bundle {params.spec:q} > {log:q} 2>&1"
