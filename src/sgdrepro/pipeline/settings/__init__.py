"""The kinds of experiment: what each accepts, and the jobs that it needs. Nothing here imports numba."""
