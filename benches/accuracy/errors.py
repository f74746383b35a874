"""The one error that is shown as a message, without a traceback."""


class BadInput(Exception):
    """Something that the user can mend. The message says what."""
