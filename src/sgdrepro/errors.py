"""The one kind of error that is shown without a traceback."""


class UserError(ValueError):
    """Something that the user can mend. The message names the cause and, where there is one, the remedy."""
