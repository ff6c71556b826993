"""`tableside reload`."""

import os
import signal
import time

from controller.audit import options
from controller.config import load
from controller.daemon.reloading import running
from controller.errors import CannotRun
from controller.journal.lease import is_held

ANSWER_SECONDS = 30


def reload(config: options.Config) -> None:
    """Make a running table read its settings again, and say what changed."""
    path = load(config).journal.path
    before = running(path)
    if before is None or not is_held(path):
        raise CannotRun(
            f"no table is running with the journal {path}; start it. "
            "If you changed journal.path, restart it"
        )
    try:
        os.kill(before.pid, signal.SIGHUP)
    except OSError as error:
        raise CannotRun(f"cannot signal the table: {error.strerror}") from error
    deadline = time.monotonic() + ANSWER_SECONDS
    while (after := running(path)) is None or after == before:
        if time.monotonic() > deadline:
            raise CannotRun("the table has not answered; see its log")
        time.sleep(0.05)
    if after.refused:
        raise CannotRun(f"nothing has changed: {after.refused}")
    print(f"changed: {', '.join(after.changed) or 'nothing'}")
    if after.waiting:
        print(f"these need a restart: {', '.join(after.waiting)}")
