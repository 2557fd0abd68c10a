class SetupError(Exception):
    """A problem that the user can fix. The command line prints its text and nothing else."""
