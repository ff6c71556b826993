"""The one error that commands turn into a message and exit status 2."""


class CannotRun(Exception):
    """The message names the cause and the place, in words for the person at the keyboard."""
