"""The computer that the daemon runs on: its disk, its clocks, and the ways in which it dies."""

import sqlite3
from pathlib import Path

from controller.daemon.engine import Engine
from controller.daemon.pacing import BEAT_MS
from controller.journal.lease import Pulse
from controller.journal.schema import SCHEMA
from controller.journal.writer import Journal
from controller.table.inputs import Bet, Moment, Stalled, Stopping, Tick
from controller.table.view import console_view
from firmware_protocol import PROTOCOLS

_EPOCH_MS = 1_780_000_000_000


class Crash(BaseException):
    pass


class Disk(Journal):
    def __init__(self, machine):
        super().__init__(machine.db, Path("simulated.db"))
        self._machine = machine

    def commit(self):
        machine = self._machine
        if "disk-full" in machine.world.active:
            raise sqlite3.OperationalError("database or disk is full")
        machine.fuse -= 1
        if machine.dying or (machine.fuse == 0 and not machine.survives_commit):
            raise Crash
        super().commit()
        machine.dying = machine.fuse == 0


class Machine:
    def __init__(self, world):
        self.world, self._clock = world, world.clock
        self.db = sqlite3.connect(":memory:", isolation_level=None)
        self.db.executescript(SCHEMA)
        self.engine = None
        self.fuse, self.survives_commit = 0, False  # it crashes at the commit that burns this out
        self.dying = False  # that commit is on disk, and nothing after it takes effect
        self.buffers = False  # the scanner's bytes wait while the daemon is away
        self.tail_unnoticed = False
        self._lease, self._boots = Pulse(), 0
        self._wall_ms, self._steady_ms = _EPOCH_MS, 60_000
        self._unwritten = []  # the requests refused while the disk fails
        self._frozen = None  # what arrives during a stall
        self._tick_ms = self._retry_ms = None

    @property
    def now(self):
        return Moment(self._wall_ms + self._clock.ms, self._steady_ms + self._clock.ms)

    @property
    def running(self):
        return self.engine is not None and self._frozen is None

    def screen(self):
        """What the dealer's console shows, or `None` while it is dead."""
        if not self.running:
            return None
        self._show()
        return self.engine.view | console_view(self.engine.state)

    def put(self, *arrivals):
        """Gives what was done about them, or `None` if they were lost."""
        if self.engine is None:
            return None
        if self._frozen is not None:
            self._frozen += arrivals
            return []
        now = self.now
        return self._run(self.engine.handle, [(arrival, now) for arrival in arrivals])

    def _run(self, work, *arguments):
        world, engine = self.world, self.engine
        try:
            done = work(*arguments)
        except Crash:
            self.kill("crash-before-commit")
            return None
        world.note_done(done)
        if not engine.keeper.failure:
            self._unwritten.clear()
        else:
            self._unwritten += [each.given.id for each in done if isinstance(each.given, Bet)]
        if self.dying:
            self.kill("crash-after-commit")
            return done
        if done:
            self._lease = engine.pulse(self.now)
            # The view is most of the daemon's work, so only a share of the changes is shown.
            if world.rng.random() < (0.3 if world.secrets.any else 0.05):
                self._show()
        self._set_alarms()
        return done

    def _show(self):
        if self.engine.show():
            self.world.secrets.check_view(self.engine)

    def _set_alarms(self):
        engine = self.engine
        if engine.keeper.failure:
            if self._retry_ms is None:
                self._retry_ms = BEAT_MS
                self._clock.after(BEAT_MS, self._retry)
        elif (timer := engine.state.timer) and timer.due_ms != self._tick_ms:
            self._tick_ms = timer.due_ms
            self._clock.after(max(0, timer.due_ms - self.now.steady_ms), self.put, Tick())

    def _retry(self):
        self._retry_ms = self._tick_ms = None
        if self.running:
            self._run(self.engine.retry, self.now)

    def start(self):
        world, house = self.world, self.world.house
        device = PROTOCOLS.get(house.protocol)
        decoder = device.decoder() if device else None
        self.engine = Engine(Disk(self), house.rules, decoder, house.protocol, str(self._boots))
        self._tick_ms = None
        self._run(self.engine.boot, self.now, self._lease, None)
        for part in world.rng.sample((world.line, world.camera, world.broker), 3):
            if self.engine:
                part.connect()

    # Faults

    def arm(self, *, survives_commit):
        self.fuse, self.survives_commit = self.world.rng.randint(1, 3), survives_commit

    def kill(self, fault, away_ms=None):
        world = self.world
        if self.running and not fault.startswith("crash"):
            self._lease = self.engine.pulse(self.now)  # as the last beat would have left it
        self.engine, self._frozen, self.dying = None, None, False
        world.books.forgotten.update(self._unwritten)
        self.buffers = away_ms is None and world.rng.random() < 0.5
        world.line.disconnect()
        world.camera.disconnect()
        world.broker.disconnect()
        world.endure(fault, away_ms or world.outage_ms(), self.start)

    def stop(self):
        self.put(Stopping())
        if self.engine:
            self.kill("stopped")

    def cut_power(self, fault="power-cut"):
        self.kill(fault, self.world.rng.randint(15_000, 60_000))
        self._boots += 1
        self._steady_ms = -self._clock.ms

    def stall(self):
        self._frozen = frozen = []
        self.world.endure("stalled", 3000 + self.world.outage_ms(), self._thaw, frozen)

    def _thaw(self, frozen):
        if self._frozen is frozen:
            self._frozen = None
            # Each thread wakes in its own time, and the worst order is the slips first.
            self.put(Stalled(), *sorted(frozen, key=lambda arrival: not isinstance(arrival, Bet)))

    def jump_clock(self):
        self._wall_ms += self.world.rng.choice((-1, 1)) * 10 ** self.world.rng.randint(3, 10)

    def doom_tail(self):
        """From here on the disk only pretends to sync, and soon the power fails."""
        places = [self.db.execute(f"SELECT * FROM {t}").fetchall() for t in ("marks", "withdrawn")]
        kept = (self.engine.journal.last_id, places, self.engine.state, self._lease)
        self.tail_unnoticed = True
        world = self.world
        world.endure("lost-tail", world.outage_ms(), self._lose_tail, world.coup.number, *kept)

    def _lose_tail(self, true_coup, last_id, places, state, lease):
        world = self.world
        if not self.running or self.engine.state.seq == state.seq:
            self.tail_unnoticed = False
            return
        self.cut_power("lost-tail")
        self.db.execute("DELETE FROM records WHERE id > ?", (last_id,))
        for table, rows in zip(("marks", "withdrawn"), places, strict=True):
            self.db.execute(f"DELETE FROM {table}")
            self.db.executemany(f"INSERT INTO {table} VALUES (?, ?)", rows)
        # Some record of the lost numbers must survive: the broker's, or else the lease.
        if world.broker.retained_seq > state.seq and world.rng.random() < 0.5:
            self._lease = lease
        world.secrets.tail_lost(true_coup)
        world.audience.tail_lost(state.shoe.number, state.coup.number)
