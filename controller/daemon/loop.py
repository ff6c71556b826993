"""The table's thread, and the threads that feed it."""

import shutil
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from systemd_watchdog.systemd_watchdog import WatchDog

from controller.config import Settings
from controller.daemon import devices
from controller.daemon.commits import Done
from controller.daemon.engine import Arrival, Engine
from controller.daemon.health import Checked, Condition, Device
from controller.daemon.inbox import Inbox, now
from controller.daemon.logs import log, log_events, log_health
from controller.daemon.metrics import Metrics
from controller.daemon.pacing import Pacer
from controller.daemon.stalls import GLANCE_MS
from controller.journal.lease import Lease, Pulse
from controller.journal.writer import Journal
from controller.mqtt.connection import Connection
from controller.table.inputs import Moment, Stopping, Tick
from controller.table.view import console_view
from controller.web.console.server import Display

FLUSH_MS = 500  # for the broker to acknowledge the last events
JOIN_SECONDS = 1.5

_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")


class Worker(Protocol):
    def run(self) -> None: ...
    def stop(self) -> None: ...


class Daemon:
    def __init__(self, settings: Settings, journal: Journal, lease: Lease) -> None:
        self._settings, self._lease = settings, lease
        self._inbox = inbox = Inbox()
        self._metrics, self._watchdog = Metrics(), WatchDog()
        self._stopping = False
        self._health: dict[Device, Condition] = {}
        self.crashed = False

        self._display = Display(
            settings,
            inbox.ask,
            self._metrics.text,
            lambda status, detail: inbox.put(Checked("display", Condition(status, detail))),
        )
        self._workers: dict[str, Worker] = {
            "broker": Connection(settings.mqtt, settings.table.id, inbox.put, inbox.busy),
            "display": self._display,
        }
        self._scanner = self._camera = None
        if settings.scanner.protocol != "manual" and settings.scanner.port:
            self._scanner = devices.Scanner(settings, settings.scanner.port, inbox)
            self._workers["scanner"] = self._scanner.link
        if settings.camera.source:
            self._camera = devices.new_camera(settings, settings.camera.source, inbox)
            self._workers["camera"] = self._camera

        scanner = self._scanner
        self._engine = Engine(
            journal,
            settings.rules(),
            scanner.decoder if scanner else None,
            scanner.line if scanner else "",
            _BOOT_ID.read_text().strip() if _BOOT_ID.exists() else str(now()),
        )

    def stop(self) -> None:
        """Safe in a signal handler, and from any thread."""
        self._stopping = True
        self._inbox.put(Tick())

    def run(self, pulse: Pulse) -> None:
        threading.excepthook = self._worker_died
        self._finish([], self._engine.boot(now(), pulse, self._settings.model_dump(mode="json")))
        threads = [
            threading.Thread(target=self._work, args=(worker,), name=name, daemon=True)
            for name, worker in self._workers.items()
        ]
        for thread in threads:
            thread.start()
        self._notify(self._watchdog.ready)
        self._serve()
        self._wind_down()
        for worker in self._workers.values():
            worker.stop()
        for thread in threads:
            thread.join(JOIN_SECONDS)

    def _work(self, worker: Worker) -> None:
        worker.run()
        if not self._stopping:
            raise RuntimeError("it returned")

    def _worker_died(self, death: threading.ExceptHookArgs) -> None:
        name = death.thread.name if death.thread else "worker"
        log.critical("the %s thread died, so the table stops", name, exc_info=death.exc_value)
        self.crashed = True
        self.stop()

    def _serve(self) -> None:
        pacer = Pacer(self._engine, self._inbox)
        threading.Thread(target=self._glance, name="glance", daemon=True).start()
        while not self._stopping:
            if arrivals := pacer.batch(self._inbox.take(pacer.wait_ms() / 1000)):
                self._finish(arrivals, self._engine.handle(arrivals))
            if pacer.beat_due():
                self._beat(now())

    def _glance(self) -> None:
        while not self._stopping:
            self._inbox.glance()
            time.sleep(GLANCE_MS / 1000)

    def _finish(self, arrivals: Sequence[tuple[Arrival, Moment]], done: Sequence[Done]) -> None:
        """All that can wait until the events are on their way."""
        engine = self._engine
        if done:
            moment = now()
            self._lease.write(engine.pulse(moment))
            self._metrics.count(engine, done, moment)
        if engine.show():
            self._display.show(engine.view, console_view(engine.state))
            health = engine.health()
            log_health(self._health, health)
            self._health = health
        if self._scanner:
            self._scanner.command(engine.state, done)
        if self._camera:
            devices.teach(self._camera, engine.state, done)
        log_events(done)
        self._inbox.finished(arrivals, done)

    def _beat(self, moment: Moment) -> None:
        self._finish([], self._engine.retry(moment))
        self._inbox.put(Checked("disk", self._disk_space()))
        self._metrics.sample(self._engine, moment)
        self._display.beat()
        self._notify(self._watchdog.notify)

    def _disk_space(self) -> Condition:
        journal = self._settings.journal
        try:
            free = shutil.disk_usage(journal.path.parent).free
        except OSError as error:
            return Condition("failing", str(error))
        if free < journal.warn_megabytes << 20:
            return Condition("low", f"less than {journal.warn_megabytes} MB is free")
        return Condition("ok")

    def _notify(self, send: Callable[[], None]) -> None:
        with suppress(OSError):
            send()

    def _wind_down(self) -> None:
        """Close betting, take what was already heard, and give the broker a moment."""
        engine, deadline_ms = self._engine, now().steady_ms + FLUSH_MS
        if self._scanner:
            self._scanner.link.stop()
        arrivals = [*self._inbox.take(0), (Stopping(), now())]
        while arrivals and now().steady_ms < deadline_ms:
            self._finish(arrivals, engine.handle(arrivals))
            arrivals = self._inbox.take(0.05)
        self._finish([], engine.handle([(Stopping(), now())]))
