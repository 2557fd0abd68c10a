"""The errors that the command line reports."""

import errno


class SetupError(Exception):
    """A problem that the user can fix. The command line prints its text and nothing else."""


def is_disk_full(error: BaseException) -> bool:
    """Also true if the error was raised while handling a full-disk OSError."""
    causes = (error, error.__context__)
    return any(isinstance(cause, OSError) and cause.errno in (errno.ENOSPC, errno.EDQUOT) for cause in causes)
