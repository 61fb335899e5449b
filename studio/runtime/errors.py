"""The errors that front ends handle."""


class StudioError(Exception):
    """A problem that the user can mend. The message names the cause, and the file if there is one."""


class Cancelled(Exception):
    """The user stopped a job."""
