# Keys in the artifacts' paths decide what is stale. Snakemake's own records serve only --summary and --report.
rerun-triggers: [mtime]

# The workflow holds an operating-system lock instead of Snakemake's, which would outlive `kill -9`.
nolock: true
rerun-incomplete: true

# What the jobs on this machine may take together, whatever `--cores` allows: its processors, and 600 MB for each
# of up to six. A larger job runs alone. `--resources mem_mb=16000` replaces both totals. They have names of their own
# because this profile also applies on a cluster, where a total on `mem_mb` would cap what each job asks for.
__use_yte__: true
__definitions__:
  - import os
__variables__:
  processors: '?len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()'
resources:
  processors: ?processors
  local_mb: ?600 * min(processors, 6)
set-resource-scopes:
  processors: local
  local_mb: local

scheduler: greedy
show-failed-logs: true
quiet: [host, reason]
