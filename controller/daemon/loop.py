"""The table's thread, and the threads that feed it."""

from collections.abc import Sequence
from pathlib import Path
from typing import cast, get_args

from controller.config import Settings
from controller.daemon import devices
from controller.daemon.commits import Done
from controller.daemon.engine import Arrival, Engine
from controller.daemon.health import Checked, Condition, Device
from controller.daemon.holding import Holding
from controller.daemon.inbox import Inbox, now
from controller.daemon.logs import log_events, log_health
from controller.daemon.metrics import Metrics
from controller.daemon.pacing import Pacer
from controller.daemon.stalls import GLANCE_MS
from controller.daemon.storage import tend_files
from controller.daemon.watchdog import Watchdog
from controller.daemon.workers import Repeating, Worker, Workers
from controller.journal.lease import Lease, Pulse
from controller.journal.writer import Journal
from controller.mqtt.arrivals import Unreadable
from controller.mqtt.connection import Connection
from controller.mqtt.intake import Table
from controller.studio.holder import Holder
from controller.table.inputs import Moment, Reconfigured, Stopping, Tick
from controller.table.view import console_view
from controller.web.console.server import Display

FLUSH_MS = 500  # for the broker to acknowledge the last events
UNLOCK_MS = 2000

_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")


class Daemon:
    def __init__(
        self, settings: Settings, journal: Journal, lease: Lease, holder: Holder | None = None
    ) -> None:
        """`holder` is this machine, if the table is in a studio."""
        self._settings, self._lease = settings, lease
        self._inbox = inbox = Inbox()
        self._metrics, self._watchdog = Metrics(settings), Watchdog()
        self._stopping = False
        self._health: dict[Device, Condition] = {}
        self._holder, self._holding = holder, holder and Holding(settings, holder, inbox)
        fence = self._holding.fence if self._holding else None

        self._display = Display(
            settings,
            inbox.ask,
            self._metrics.text,
            lambda status, detail: inbox.put(Checked("display", Condition(status, detail))),
            lambda detail: inbox.put(Unreadable(detail)),
        )
        table = Table(
            settings.table.id,
            journal.path,
            inbox.put,
            inbox.busy,
            head=lambda: self._engine.outbox.head,
            run=lambda: self._engine.run,
            may_connect=fence.may_speak if fence else lambda: True,
        )
        workers: dict[str, Worker] = {
            "broker": Connection(settings.mqtt, table, check_name=fence is None),
            "display": self._display,
            "glance": Repeating(inbox.glance, GLANCE_MS / 1000),
        }
        self._scanner = self._camera = None
        if settings.scanner.protocol != "manual" and settings.scanner.port:
            self._scanner = devices.Scanner(settings, settings.scanner.port, inbox)
            workers["scanner"] = self._scanner.link
        if settings.camera.source:
            self._camera = devices.new_camera(settings, settings.camera.source, inbox)
            workers["camera"] = self._camera
        self._workers = Workers(workers, self._worker_died)

        scanner = self._scanner
        self._engine = Engine(
            journal,
            settings.rules(),
            scanner.decoder if scanner else None,
            scanner.line if scanner else "",
            _BOOT_ID.read_text().strip() if _BOOT_ID.exists() else str(now()),
            scanner.commands if scanner else None,
            fence,
        )

    def stop(self) -> None:
        """Safe in a signal handler, and from any thread."""
        self._stopping = True
        self._inbox.put(Tick())

    def run(self, pulse: Pulse) -> None:
        """Until `stop`, or until another machine has the table."""
        if self._holding:
            self._holding.start()
        self._finish([], self._engine.boot(now(), pulse, self._settings.model_dump(mode="json")))
        self._workers.start()
        self._watchdog.ready()
        self._serve()
        self._wind_down()
        self._workers.stop()
        if self._holding:
            self._holding.give_up(self._engine.outbox.mark)

    def reloaded(self, settings: Settings | None, condition: Condition) -> None:
        """From any thread."""
        if settings:
            self._settings = settings
            self._inbox.put(Reconfigured(settings.rules(), settings.model_dump(mode="json")))
            self._display.reconfigure(settings)
        self._inbox.put(Checked("settings", condition))

    def _worker_died(self, name: str, detail: str) -> None:
        """A worker that serves a part is named after it."""
        if name in get_args(Device):
            self._inbox.put(Checked(cast(Device, name), Condition("crashed", detail)))

    def _serve(self) -> None:
        pacer = Pacer(self._engine, self._inbox)
        while not self._stopping:
            if arrivals := pacer.batch(self._inbox.take(pacer.wait_ms() / 1000)):
                self._finish(arrivals, self._engine.handle(arrivals))
            if pacer.beat_due():
                self._beat(now())
            if self._holder and self._holder.deposed:
                self._stopping = True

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
            self._metrics.show(engine.state, health)
        if self._scanner:
            self._scanner.command(engine.state, done)
        if self._camera:
            devices.teach(self._camera, engine.state, done)
        log_events(done)
        self._inbox.finished(arrivals, done)

    def _beat(self, moment: Moment) -> None:
        engine, files = self._engine, self._settings.journal
        disk = tend_files(files, engine.journal, self._lease, self._watchdog.feed)
        self._finish([], engine.retry(moment))
        self._inbox.put(Checked("disk", disk))
        self._inbox.put(Checked("workers", self._workers.condition()))
        self._metrics.sample(engine, moment, self._workers.deaths)
        self._display.beat()
        self._watchdog.feed()
        if self._holding:
            self._holding.check()

    def _copying(self) -> bool:
        return bool(self._holder and self._holder.copied < self._engine.journal.last_id)

    def _wind_down(self) -> None:
        """Close betting, unlock the shoe, take what was heard, and give the broker a moment."""
        engine, scanner, deadline_ms = self._engine, self._scanner, now().steady_ms + UNLOCK_MS
        arrivals = [*self._inbox.take(0), (Stopping(), now())]
        while scanner and scanner.commands.may_be_locked and now().steady_ms < deadline_ms:
            self._finish(arrivals, engine.handle(arrivals))
            arrivals = [*self._inbox.take(0.05), (Stopping(), now())]
        if scanner:
            self._workers.retire("scanner")
        deadline_ms = now().steady_ms + FLUSH_MS
        while (arrivals or self._copying()) and now().steady_ms < deadline_ms:
            if arrivals:
                self._finish(arrivals, engine.handle(arrivals))
            arrivals = self._inbox.take(0.05)
        self._finish([], engine.handle([(Stopping(), now())]))
