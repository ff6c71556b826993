"""A studio's machine while it does not hold the table: it follows the database, and says so."""

import queue
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress

from prometheus_client import CollectorRegistry, Gauge, generate_latest

from controller.config import Settings
from controller.daemon.health import Condition, Device
from controller.daemon.inbox import steady_ms
from controller.daemon.logs import log, log_health
from controller.daemon.pacing import BEAT_MS
from controller.daemon.storage import tend_files
from controller.daemon.watchdog import Watchdog
from controller.daemon.workers import Workers
from controller.journal.copying import Unsent
from controller.journal.lease import Lease, Pulse
from controller.journal.writer import Journal
from controller.studio.holder import Holder
from controller.studio.link import Link, identity
from controller.studio.messages import Answer
from controller.studio.spare import Spare
from controller.table import State
from controller.table.facts import Declined
from controller.table.view import console_view, public_view
from controller.web.console.server import Display


class Standby:
    """It opens neither the scanner, the camera nor the broker."""

    def __init__(
        self, settings: Settings, journal: Journal, lease: Lease, *, deposed: bool
    ) -> None:
        self._settings, self._journal, self._lease = settings, journal, lease
        self._watchdog = Watchdog()
        self._answers: queue.SimpleQueue[Answer | None] = queue.SimpleQueue()
        self._link = Link(settings, self._answers.put)
        self._spare = Spare(journal, identity(journal.path), _log_unsent, deposed=deposed)
        self._display = Display(settings, _decline, self._metrics, self._report("display"))
        self._pages: Workers | None = None
        self._conditions: dict[Device, Condition] = {"disk": Condition("ok")}
        self._shown: tuple[str, dict[Device, Condition]] = "", {}
        self._stopping = False

    def stop(self) -> None:
        """Safe in a signal handler."""
        self._stopping = True
        self._answers.put(None)

    def run(self, pulse: Pulse) -> tuple[Holder, Pulse] | None:
        """Until this machine holds the table, or `stop`. Gives what is still true of `pulse`."""
        spare, beat_ms = self._spare, 0
        link = Workers({"studio": self._link}, lambda *_: None)
        link.start()
        try:
            while not (self._stopping or spare.holder):
                if request := spare.request(steady_ms()):
                    self._link.send(request)
                with suppress(queue.Empty):
                    if answer := self._answers.get(timeout=spare.wait_ms(steady_ms()) / 1000):
                        spare.answered(answer, steady_ms())
                if spare.followed and pulse != Pulse():
                    self._lease.write(pulse := Pulse())
                if steady_ms() >= beat_ms:
                    beat_ms = steady_ms() + BEAT_MS
                    self._beat()
                if spare.status[0] != "starting" and not spare.holder:
                    self._show()
        finally:
            link.stop()
            if self._pages:
                self._pages.stop()
        return (spare.holder, spare.still_true(pulse)) if spare.holder else None

    def _beat(self) -> None:
        files, alive = self._settings.journal, self._watchdog.feed
        self._conditions["disk"] = tend_files(files, self._journal, self._lease, alive)
        self._link.check()
        self._display.beat()
        alive()

    def _show(self) -> None:
        self._conditions["studio"] = Condition(*self._spare.status)
        health = self._conditions.copy()
        if (shown := (self._spare.held_by, health)) == self._shown:
            return
        log_health(self._shown[1], health)
        self._shown = shown
        view = public_view(State()) | {
            "standby": {"holder": self._spare.held_by},
            "health": {part: condition._asdict() for part, condition in health.items()},
        }
        self._display.show(view, console_view(State()) | {"actions": []})
        if self._pages is None:
            self._pages = Workers({"display": self._display}, lambda *_: None)
            self._pages.start()
            self._watchdog.ready()

    def _report(self, part: Device) -> Callable[[str, str], None]:
        return lambda status, detail: self._conditions.update({part: Condition(status, detail)})

    def reloaded(self, settings: Settings | None, condition: Condition) -> None:
        """From any thread."""
        self._conditions["settings"] = condition
        if settings:
            self._settings = settings
            self._display.reconfigure(settings)

    def _metrics(self) -> bytes:
        registry = CollectorRegistry()
        Gauge("tableside_standing_by", "1 on a spare", registry=registry).set(1)
        about = "1 if the device is working"
        working = Gauge("tableside_device_ok", about, ["device"], registry=registry)
        about, labels = "1 for the device's status", ["device", "status"]
        status = Gauge("tableside_device_status", about, labels, registry=registry)
        for part, condition in self._shown[1].items():
            status.labels(part, condition.status).set(1)
            working.labels(part).set(condition.status in ("ok", "standing-by"))
        return generate_latest(registry)


def _decline(_: object) -> Future[Declined | None]:
    future: Future[Declined | None] = Future()
    future.set_result(Declined("not-offered", "this machine is the spare, and is standing by"))
    return future


def _log_unsent(unsent: Unsent) -> None:
    told = "the broker has some of them" if unsent.published else "none was published"
    log.warning(
        "the studio's database does not have this machine's records %d to %d, and %s; "
        "they are kept in %s", unsent.first, unsent.last, told, unsent.file,
    )  # fmt: skip
