"""The error that is the user's to mend."""


class InputError(ValueError):
    """A file or an option cannot be used. The message is one line that says why."""
