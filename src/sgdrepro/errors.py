"""The one kind of error that is shown without a traceback."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


class UserError(ValueError):
    """Something that the user can mend. The message names the cause and, where there is one, the remedy."""


@contextmanager
def exit_on_failure() -> Iterator[None]:
    """End a job's process with one line for its log."""
    try:
        yield
    except (UserError, OSError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit("interrupted")
