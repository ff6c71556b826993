"""One run of the daemon: its real engine, queue and pacer, on simulated threads."""

from controller.daemon.engine import Engine
from controller.daemon.inbox import Inbox
from controller.daemon.pacing import Pacer
from controller.table.inputs import Stopping
from controller.table.view import console_view
from firmware_protocol import PROTOCOLS
from tests.simulation.disk import Crash
from tests.simulation.port import Port
from tests.simulation.threads import Threads

GLANCE_MS = 600  # later than the daemon's thread ever means to be, which saves time
PAGE_NOTICES_MS = 3000  # until then, the console shows what it last heard from a stuck daemon


class Process:
    def __init__(self, machine, journal, **studio):
        self.machine, self.world = machine, machine.world
        world, house = self.world, self.world.house
        device = PROTOCOLS.get(house.protocol)
        decoder = device.decoder() if device else None
        self.engine = Engine(journal, house.rules, decoder, house.protocol, machine.boot, **studio)
        self.inbox, self.threads, self.port = Inbox(machine.now), Threads(world), Port(self)
        if device:
            self.inbox.scanner_has_unread = self.port.has_unread
        self._pacer = Pacer(self.engine, self.inbox)
        self.arrived_ms = {}  # by request id: when it first reached the machine
        self.unwritten = []  # the requests that were refused with no record
        self._working = False
        self._effects = []  # of a commit that has yet to return
        self._alarm_ms = self._screen = None
        self._stale = None  # (since when, the screen) while it cannot be brought up to date

    def boot(self, pulse):
        state = self.engine.state  # with betting closed, no event tells of this blind spell
        self.world.audience.went_blind.add((state.shoe.number, state.coup.number))
        self._work((), self.engine.boot, self.machine.now(), pulse, None, self.world.new_run())
        self._glance()
        self.wake()

    def stop(self):
        arrivals = [*self.inbox.take(0), (Stopping(), self.machine.now())]
        self._work(arrivals, self.engine.handle, arrivals)

    @property
    def stuck(self):
        return self._working or bool(self.threads.asleep)

    # What the other threads do

    def put(self, thread, *arrivals):
        self.threads.run(thread, self._put, arrivals)

    def _put(self, arrivals):
        for arrival in arrivals:
            self.inbox.put(arrival)
        self.wake()

    def ask(self, action):
        """Gives a list, to which the action's future is added once the console's thread runs."""
        futures = []
        self.threads.run("console", lambda: (futures.append(self.inbox.ask(action)), self.wake()))
        return futures

    def _glance(self):
        self.inbox.glance()
        self.threads.after(GLANCE_MS, "glance", self._glance)

    def freeze(self, length_ms):
        if not self.threads.asleep:
            self.inbox.glance()
            self._hold_screen()
            self.threads.freeze(length_ms)

    # The table's thread

    def wake(self):
        self.threads.run("table", self._serve)

    def _serve(self):
        """The loop of `Daemon._serve`, until it would wait."""
        pacer, engine = self._pacer, self.engine
        while self.threads.alive and not self._working:
            if arrivals := pacer.batch(self.inbox.take(0)):
                self._work(arrivals, engine.handle, arrivals)
            elif pacer.beat_due():
                self._work((), engine.retry, self.machine.now())
                self.machine.lease = engine.pulse(self.machine.now())
            else:
                self._sleep(pacer.wait_ms())
                return

    def _sleep(self, wait_ms):
        due_ms = self.world.clock.ms + wait_ms
        if due_ms != self._alarm_ms:
            self._alarm_ms = due_ms
            self.world.clock.after(wait_ms, self.wake)

    def _work(self, arrivals, work, *arguments):
        world, disk = self.world, self.machine.disk
        if disk.suffers("slow-commits"):
            self._hold_screen()
        self._working = True
        try:
            done = work(*arguments)
        except Crash:
            self.machine.kill("crash-before-commit")
            return
        world.note_done(self, done)
        if disk.dying:
            self.machine.kill("crash-after-commit")
        elif disk.owed_ms:
            world.say("machine", f"the commit takes {disk.owed_ms} ms")
            self.threads.after(disk.owed_ms, "table", self._finish_late, arrivals, done)
        else:
            self._finish(arrivals, done)

    def once_committed(self, effect, *arguments):
        """Nothing that follows a commit can happen until it returns."""
        disk = self.machine.disk
        if disk.owed_ms:
            self._effects.append((effect, arguments))
        elif not disk.dying:
            effect(*arguments)

    def _finish_late(self, arrivals, done):
        self.machine.disk.owed_ms = 0
        effects, self._effects = self._effects, []
        for effect, arguments in effects:
            effect(*arguments)
        self._finish(arrivals, done)
        self._serve()

    def _finish(self, arrivals, done):
        world = self.world
        self._stale = None
        if any(outcome.entries for outcome in done):
            self.machine.lease = self.engine.pulse(self.machine.now())
            world.note_shown(self.engine.state)
            # The view is most of the daemon's work, so only a share of the changes is shown.
            if world.rng.random() < (0.3 if world.secrets.any else 0.05):
                self._show()
        self.inbox.finished(arrivals, done)
        self.port.go_on()
        self._working = False
        self.machine.after_commit()

    # The console

    def screen(self):
        """What the dealer's console shows, or `None` once it says that it has no connection."""
        if self._stale and self.stuck:
            since_ms, screen = self._stale
            return screen if self.world.clock.ms - since_ms < PAGE_NOTICES_MS else None
        self._show()
        if self._screen is None:
            self._screen = self.engine.view | console_view(self.engine.state)
        return self._screen

    def _hold_screen(self):
        if not (self._stale and self.stuck):
            self._stale = self.world.clock.ms, self.screen()

    def _show(self):
        if self.engine.show():
            self._screen = None
            self.world.secrets.check_view(self.engine)
