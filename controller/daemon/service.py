"""Starting and stopping the daemon."""

import signal
import sqlite3
import sys
import time
from contextlib import ExitStack, closing
from pathlib import Path

from controller.config import Settings
from controller.daemon.logs import log
from controller.daemon.loop import Daemon
from controller.daemon.reloading import Reloader
from controller.errors import CannotRun
from controller.game.bets import exposure
from controller.game.odds import edges
from controller.journal.lease import Lease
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
            daemon = Daemon(settings, journal, lease)
            for name in (signal.SIGTERM, signal.SIGINT):
                signal.signal(name, lambda *_: daemon.stop())
            _prepare(settings)
            reloader.tell(daemon.reloaded, settings)
            reloader.start()
            daemon.run(pulse)
        except (sqlite3.DatabaseError, Altered) as error:
            raise unusable(path, error) from error
        except DiskFailure as error:
            raise CannotRun(f"cannot write the journal {path}: {error}") from error


def _prepare(settings: Settings) -> None:
    if settings.bets.exposure_most:
        exposure({}, settings.bets.pay_tables())  # slow only once, so not on a slip's time
    for bet, edge in edges(settings.table.decks, settings.bets.pay_tables()).items():
        if edge < 0:
            log.warning("the pay table of %s favours the bettor, by %.3f%%", bet, -100 * edge)
