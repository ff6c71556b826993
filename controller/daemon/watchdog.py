"""Telling systemd that the daemon is ready, and still alive."""

from contextlib import suppress

from systemd_watchdog.systemd_watchdog import WatchDog


class Watchdog:
    def __init__(self) -> None:
        self._systemd = WatchDog()

    def ready(self) -> None:
        with suppress(OSError):
            self._systemd.ready()

    def feed(self) -> None:
        with suppress(OSError):
            self._systemd.notify()
