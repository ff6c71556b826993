"""The errors that commands turn into a message and exit status 2."""


class CannotRun(Exception):
    """The message names the cause and the place, in words for the person at the keyboard."""


class Unreadable(CannotRun):
    """A journal that is damaged or foreign. Starting again cannot help."""


class TooNew(Unreadable):
    """A later release has written in the journal."""
