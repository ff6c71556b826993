"""Running the terminal as a command, or as a service of systemd."""

import asyncio
import gc
import resource
import sys
from contextlib import suppress

from aiohttp import web
from systemd_watchdog.systemd_watchdog import WatchDog

from controller.errors import CannotRun
from controller.web.common.server import listen, serving, stop_signal
from controller.web.terminal.server import FAILURE

MOST_FILES = 65_536
WATCHDOG_SECONDS = 1
GC_THRESHOLDS = (10_000, 1, 50)  # short collections of young objects, and few full ones


async def serve(app: web.Application, host: str, port: int) -> None:
    """Until SIGTERM or Ctrl-C. Stopping is safe at any moment: the books say what is left to do."""
    _allow_more_files()
    stop, systemd = stop_signal(), WatchDog()
    listener = listen(port, advice="check --page-host, or choose another --page-port", host=host)
    async with serving(app, listener, shutdown_seconds=1) as address:
        _collect_less()
        print(f"open {address}", file=sys.stderr, flush=True)
        with suppress(OSError):
            systemd.ready()
        app[FAILURE].add_done_callback(lambda _: stop.set())
        while not stop.is_set():
            with suppress(OSError):
                systemd.notify()
            with suppress(TimeoutError):
                await asyncio.wait_for(stop.wait(), WATCHDOG_SECONDS)
    if app[FAILURE].done():
        raise CannotRun(f"stopped, with nothing lost: {app[FAILURE].result()}")


def _collect_less() -> None:
    """As Python comes, a rush of bets sets off full collections, and each stops every player."""
    gc.freeze()
    gc.set_threshold(*GC_THRESHOLDS)


def _allow_more_files() -> None:
    """The usual 1,024 are too few: a player has a page, a bet and a call to the wallet open."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    most = MOST_FILES if hard == resource.RLIM_INFINITY else min(hard, MOST_FILES)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, most), hard))
