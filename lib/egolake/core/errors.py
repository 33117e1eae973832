"""The error that users are meant to read."""


class EgolakeError(Exception):
    """Something the user can put right. Commands print the message alone and exit non-zero."""
