"""Starting and stopping the daemon."""

import signal
import sqlite3
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import TypeVar

from controller.config import Settings
from controller.daemon.logs import log
from controller.daemon.loop import Daemon
from controller.daemon.reloading import Reloader
from controller.daemon.standby import Standby
from controller.errors import CannotRun
from controller.game.bets import exposure
from controller.game.odds import edges
from controller.journal.lease import Lease, Pulse
from controller.journal.numbers import reached
from controller.journal.origin import check_owner
from controller.journal.recovery import Altered
from controller.journal.schema import unusable
from controller.journal.writer import DiskFailure, Journal
from controller.logs import logging_to_stderr
from controller.release import described
from controller.table import PROCEDURE

# Python's 5 ms would let a busy thread hold up a card for that long, at each hand-over.
SWITCH_SECONDS = 0.0005

Part = TypeVar("Part", Daemon, Standby)


def serve(settings: Settings, config: Path | None = None) -> None:
    """Run the table until SIGTERM or Ctrl-C. SIGHUP reads `config` again."""
    path, table = settings.journal.path, settings.table.id
    reloader = Reloader(config, settings, _prepare)
    signal.signal(signal.SIGHUP, lambda *_: reloader.ask())
    sys.setswitchinterval(SWITCH_SECONDS)
    with ExitStack() as stack:
        stack.enter_context(logging_to_stderr())
        log.info("%s, procedure %d", described(), PROCEDURE)
        lease = Lease(path)
        stack.callback(lease.release)
        try:
            journal = stack.enter_context(closing(Journal.open(path)))
            if journal.kept:
                log.warning("journal: %s", journal.kept)
            check_owner(journal, table, f"the journal {path}")
            pulse = reached(journal, path, table, lease.read(), time.time_ns() // 1_000_000)
            _prepare(settings)
            reloader.start()
            Machine(reloader, journal, lease).run(pulse)
        except (sqlite3.DatabaseError, Altered) as error:
            raise unusable(path, error) from error
        except DiskFailure as error:
            raise CannotRun(f"cannot write the journal {path}: {error}") from error


class Machine:
    """A lone machine runs its table. One in a studio is by turns the spare and the holder."""

    def __init__(self, reloader: Reloader, journal: Journal, lease: Lease) -> None:
        self._reloader, self._journal, self._lease = reloader, journal, lease
        self._part: Daemon | Standby | None = None
        self._stopping = False
        for name in (signal.SIGTERM, signal.SIGINT):
            signal.signal(name, self._stop)

    def run(self, pulse: Pulse) -> None:
        if not self._reloader.settings.studio.database:
            self._begin(Daemon).run(pulse)
            return
        deposed = False
        while taken := self._begin(partial(Standby, deposed=deposed)).run(pulse):
            holder, pulse = taken
            log.info("this machine holds the table")
            self._begin(partial(Daemon, holder=holder)).run(pulse)
            if self._stopping:
                return
            log.warning("%s, so this machine becomes the spare", holder.deposed)
            deposed, pulse = True, self._lease.read()

    def _begin(self, make: Callable[[Settings, Journal, Lease], Part]) -> Part:
        settings = self._reloader.settings
        self._part = part = make(settings, self._journal, self._lease)
        self._reloader.tell(part.reloaded, settings)
        if self._stopping:
            part.stop()
        return part

    def _stop(self, *_: object) -> None:
        self._stopping = True
        if self._part:
            self._part.stop()


def _prepare(settings: Settings) -> None:
    if settings.bets.exposure_most:
        exposure({}, settings.bets.pay_tables())  # slow only once, so not on a slip's time
    for bet, edge in edges(settings.table.decks, settings.bets.pay_tables()).items():
        if edge < 0:
            log.warning("the pay table of %s favours the bettor, by %.3f%%", bet, -100 * edge)
