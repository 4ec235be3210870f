# Keys in the artifacts' paths decide what is stale, so Snakemake's own records are not needed.
rerun-triggers: [mtime]
drop-metadata: true

# The workflow holds an operating-system lock instead of Snakemake's, which would outlive `kill -9`.
nolock: true
rerun-incomplete: true

# Declared memory limits nothing until there is a total. Raise it with `--resources mem_mb=16000`.
resources:
  mem_mb: 3600

scheduler: greedy
show-failed-logs: true
quiet: [host, reason]
