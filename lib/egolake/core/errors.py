"""The error that users are meant to read."""


class EgolakeError(Exception):
    """A problem that the user can fix. Commands print the message alone and exit non-zero."""
