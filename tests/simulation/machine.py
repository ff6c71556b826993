"""The computer that the daemon runs on: its clocks, and the ways in which it stops."""

from controller.daemon.stalls import FROZEN_MS
from controller.journal.lease import Pulse
from controller.table.inputs import Moment
from tests.simulation.disk import Disk
from tests.simulation.process import Process

_EPOCH_MS = 1_780_000_000_000
HICCUP_MS = 500


class Machine:
    def __init__(self, world, name="pi"):
        self.world, self._clock, self.name = world, world.clock, name
        self.disk, self.lease, self.process = Disk(world), Pulse(), None
        self._boots, self._wall_ms, self._steady_ms = 0, _EPOCH_MS, 60_000

    @property
    def boot(self):
        return f"{self.name} {self._boots}"

    def now(self):
        return Moment(self._wall_ms + self._clock.ms, self._steady_ms + self._clock.ms)

    def start(self):
        process = self.world.process = self.process = Process(self, self.disk.open())
        process.boot(self.lease)
        self._connect(process)

    def _connect(self, process):
        world = self.world
        for part in world.rng.sample((world.line, world.camera, world.broker), 3):
            if world.process is process:
                part.connect()

    def after_commit(self):
        pass

    def _end_process(self):
        process, self.process, world = self.process, None, self.world
        if process:
            process.threads.alive = False
            world.books.forgotten.update(process.unwritten)
            if world.process is process:
                world.process = None
                world.camera.disconnect()
            world.broker.disconnect(process)

    # Faults

    def kill(self, fault, away_ms=None):
        self._end_process()
        self.world.endure(fault, away_ms or self.world.outage_ms(), self.start)

    def stop(self):
        if not self.process.stuck:
            self._wind_down()
        if self.process:
            self.kill("stopped")

    def _wind_down(self):
        self.process.stop()

    def cut_power(self, fault="power-cut"):
        self.kill(fault, self.world.rng.randint(15_000, 60_000))
        self._boots += 1
        self._steady_ms = -self._clock.ms

    def freeze(self):
        world = self.world
        length_ms = world.rng.choice((world.rng.randint(1, 4 * FROZEN_MS), world.outage_ms()))
        world.endure("frozen", length_ms)
        self.process.freeze(length_ms)

    def get_busy(self):
        """Commits are slower, and now and then no thread gets the processor."""
        world = self.world
        world.endure("busy-machine", length_ms := world.rng.randint(5000, 30_000))
        for at_ms in range(0, length_ms - HICCUP_MS, 2500):
            self._clock.after(at_ms, self._hiccup)

    def _hiccup(self):
        if self.process:
            self.process.freeze(self.world.rng.randint(1, HICCUP_MS))

    def jump_clock(self):
        self._wall_ms += self.world.rng.choice((-1, 1)) * 10 ** self.world.rng.randint(3, 10)

    def doom_tail(self):
        """From here on the disk only pretends to sync, and soon the power fails."""
        world, kept = (
            self.world,
            (self.disk, self.disk.save(), self.process.engine.state, self.lease),
        )
        world.tail_unnoticed = True
        world.endure("lost-tail", world.outage_ms(), self._lose_tail, world.coup.number, *kept)

    def _lose_tail(self, true_coup, disk, saved, state, lease):
        world, process = self.world, self.process
        if (
            not process
            or process.stuck
            or process.engine.state.seq == state.seq
            or not (disk is self.disk and disk.has(saved[0]))
        ):
            world.tail_unnoticed = False
            return
        self.cut_power("lost-tail")
        disk.go_back(*saved)
        self._tail_was_lost(true_coup, state, lease)

    def _tail_was_lost(self, true_coup, state, lease):
        world = self.world
        # Some record of the lost numbers must survive: the broker's, or else the lease.
        if world.broker.retained_seq > state.seq and world.rng.random() < 0.5:
            self.lease = lease
        world.secrets.tail_lost(true_coup)
        world.audience.tail_lost(state.shoe.number, state.coup.number)
