"""Whether a run gives what its folder held before for the same config, such as the committed results."""

from sgdrepro.bundle.comparison import compare
from sgdrepro.bundle.runs import LEDGER, Run
from sgdrepro.errors import UserError
from sgdrepro.publish.ownership import RECORD
from sgdrepro.publish.publication import Edition

_SHOWN = 3  # differences


def agreement(edition: Edition) -> list[str]:
    """Call it before the edition is written."""
    folder = edition.folder.path
    coming = edition.changed | {RECORD: edition.record}
    try:
        after = Run("this run", lambda name: True, lambda name: coming.get(name) or (folder / name).read_bytes())
        comparison = compare(Run.in_folder(folder), after)
    except UserError:  # the earlier files cannot be read, and are about to be replaced
        return []
    earlier = "the committed results" if not edition.folder.journal else "the last run's results"
    if comparison.agrees:
        evidence = f"    {LEDGER} has changed in its evidence, which is not compared: see docs/cache.md."
        return [
            f"Agrees with {earlier} in {folder}/, in every curve and verdict.",
            *[evidence] * (LEDGER in edition.changed),
        ]
    differences = comparison.verdicts.differences + comparison.numbers.differences
    counts = (
        f"{len(comparison.verdicts.differences)} verdicts and {len(comparison.numbers.differences)} curves or arrays"
    )
    return [f"DIFFERS from {earlier} in {folder}/, in {counts}:", *(f"    {line}" for line in differences[:_SHOWN])]
