"""Lines from a long job that reach the user, although the job's output goes to its log."""

import os


def announce(line: str) -> None:
    """Write to the log, and to the descriptor on which the job's rule keeps Snakemake's own output open."""
    print(line, flush=True)
    if descriptor := os.environ.get("SGDREPRO_PROGRESS"):
        os.write(int(descriptor), f"{line}\n".encode())
