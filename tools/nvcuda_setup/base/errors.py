"""The errors that the command line reports."""

import errno


class SetupError(Exception):
    """A problem that the user can fix. The command line prints its text and nothing else."""


def is_disk_full(error: BaseException) -> bool:
    """Also true of an error that was raised in place of such an OSError."""
    causes = (error, error.__context__)
    return any(isinstance(cause, OSError) and cause.errno in (errno.ENOSPC, errno.EDQUOT) for cause in causes)
