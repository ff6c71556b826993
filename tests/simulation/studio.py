"""A table and its spare, the studio's database, and the cables between them."""

import tempfile
from pathlib import Path

from controller.daemon.fence import Fence
from controller.journal.lease import Pulse
from controller.studio.messages import ANSWER_MS, SILENT, Away
from controller.studio.spare import Spare
from tests.simulation.disk import Disk
from tests.simulation.machine import Machine
from tests.simulation.process import Process
from tests.simulation.promises import Broken
from tests.studio.model import ModelDatabase

TAKEOVER_MS = 10_000


class Studio:
    def __init__(self, world):
        self._world = world
        self.folder = tempfile.TemporaryDirectory()  # for the records that an old holder sets aside
        self.database = ModelDatabase(lambda: world.clock.ms)
        self.machines = [StudioMachine(world, self, name) for name in ("first", "second")]
        self._stored, self._counted = set(), 0

    def start(self):
        for machine in self.machines:
            machine.start()
            self._world.clock.wait(500)

    def other(self, machine):
        return next(one for one in self.machines if one is not machine)

    def check_may_publish(self, process, topic, payload):
        database = self.database
        if (process.machine.me, process.engine.fence.holder.epoch) != (
            database.holder,
            database.epoch,
        ):
            raise Broken(2, f"a machine that has been replaced published {topic} {payload}")
        self._stored.update(record.body for record in database.records[self._counted :])
        self._counted = len(database.records)
        if topic in ("event", "ledger") and payload not in self._stored:
            raise Broken(2, f"published before the database had it: {payload}")

    def close(self):
        for machine in self.machines:
            if list(machine.journal.records()) != self.database.records:
                raise Broken(2, f"the {machine.name} machine's journal is not the database's")
        self.folder.cleanup()

    # Faults

    def cut(self, fault, *machines):
        length_ms = self._world.outage_ms()
        self._world.endure(fault, length_ms)
        for machine in machines:
            machine.cut_until_ms = max(machine.cut_until_ms, self._world.clock.ms + length_ms)

    def expect_takeover(self, machine):
        """`machine` has just died, and will stay away."""
        world, spare = self._world, self.other(machine)
        if spare.sound_since_ms() < world.clock.ms - TAKEOVER_MS:
            world.clock.after(TAKEOVER_MS, self._check_takeover, spare, world.clock.ms)

    def _check_takeover(self, spare, died_ms):
        if spare.sound_since_ms() < died_ms and spare.took_ms < died_ms:
            raise Broken(4, "the spare did not take the table within 10 s")
        self._world.totals["takeovers that had to come within 10 s"] += spare.took_ms >= died_ms


class StudioMachine(Machine):
    """As `service.Machine`, it is by turns the spare and the holder."""

    def __init__(self, world, studio, name):
        super().__init__(world, name)
        self._studio, self._spare, self.journal = studio, None, None
        self.cut_until_ms = self.took_ms = 0
        self._unwell_ms = self._free_ms = 0

    @property
    def me(self):
        return self.boot

    def sound_since_ms(self):
        running = (self._spare or self.process) and not self.disk.suffers("disk-full")
        running = running and not (self.process and self.process.threads.asleep)
        return max(self._unwell_ms, self.cut_until_ms) if running else self.world.clock.ms

    # The spare

    def start(self, deposed=False):
        self.disk.fuse, self._unwell_ms = 0, self.world.clock.ms
        self.journal = self.disk.open(Path(self._studio.folder.name, f"{self.name}.db"))
        self._spare = Spare(self.journal, self.me, self._set_aside, deposed=deposed)
        self._follow(self._spare)

    def _set_aside(self, unsent):
        self.world.say(self.name, f"sets records {unsent.first} to {unsent.last} aside")
        if unsent.published:
            raise Broken(2, f"the {self.name} machine has set aside what it published")

    def _follow(self, spare):
        steady_ms = self.now().steady_ms
        if spare is not self._spare:
            return
        if request := spare.request(steady_ms):
            self._ask(request, lambda answer: self._followed(spare, answer))
        else:
            self.world.clock.after(spare.wait_ms(steady_ms), self._follow, spare)

    def _followed(self, spare, answer):
        if spare is not self._spare:
            return
        spare.answered(answer, self.now().steady_ms)
        self.disk.owed_ms = 0
        if self.disk.suffers("disk-full"):
            self._unwell_ms = self.world.clock.ms
        if spare.followed:
            self.lease = Pulse()
        if spare.holder:
            self._hold(spare)
        else:
            self._follow(spare)

    # The holder

    def _hold(self, spare):
        def ask(request):
            def tell(answer):
                process.put("studio", answer)

            process.once_committed(process.threads.run, "studio", self._ask, request, tell)

        self._spare = None
        fence = Fence(spare.holder, ask, lambda: self.now().steady_ms)
        process = self.process = Process(self, self.journal, fence=fence)
        self.world.say(self.name, "runs the table")
        process.boot(spare.still_true(self.lease))

    def after_commit(self):
        world, process = self.world, self.process
        fence, session = process.engine.fence, world.broker.session
        if fence.holder.deposed:
            world.say(self.name, fence.holder.deposed)
            self._end_process()
            world.endure("takeover", TAKEOVER_MS)
            self.start(deposed=True)
            return
        speaks = fence.may_speak()
        if world.process is not process and (speaks or not world.process):
            self._take_devices()
        if speaks != bool(session and session.process is process):
            world.clock.after(1, *(world.broker.connect,) if speaks else (self._hang_up, process))

    def _hang_up(self, process):
        process.threads.run("broker", self.world.broker.disconnect, process)

    def _take_devices(self):
        """The scanner, the camera and the dealer's screen all go over to this machine."""
        world, old = self.world, self.world.machine
        self.took_ms = world.clock.ms
        if old is not self:
            world.totals["takeovers"] += 1
            world.endure("takeover", 1000)
            world.secrets.tail_lost(world.coup.number - 9)
            if old.process:
                old.process.port.set_open(False)
                world.camera.give_up()
        world.machine, world.process = self, self.process
        world.clock.after(0, self._connect, self.process)

    def _ask(self, request, tell):
        """One at a time. What is sent into a cut cable may still arrive when it is mended."""
        world, clock, me = self.world, self.world.clock, self.me

        def arrive():
            if clock.ms < self.cut_until_ms:
                if world.rng.random() < 0.3:
                    clock.after(
                        self.cut_until_ms - clock.ms, self._studio.database.ask, me, request
                    )
                give_up()
            else:
                clock.after(
                    world.rng.randint(1, 30), answer, self._studio.database.ask(me, request)
                )

        def answer(standing):
            (give_up if clock.ms < self.cut_until_ms else lambda: tell(standing))()

        def give_up():
            clock.after(world.rng.choice((1, ANSWER_MS)), tell, Away(SILENT))

        self._free_ms = max(self._free_ms, clock.ms + world.rng.randint(1, 30))
        clock.after(self._free_ms - clock.ms, arrive)

    # Faults

    def kill(self, fault, away_ms=None):
        self._spare = None
        super().kill(fault, away_ms)

    def _wind_down(self):
        super()._wind_down()
        if self.process and (fence := self.process.engine.fence).may_speak():
            self._ask(fence.holder.farewell(self.process.engine.outbox.mark), lambda _: None)

    def destroy(self):
        """Another Pi takes its place, with an empty disk."""
        self._studio.expect_takeover(self)
        self.cut_power("machine-lost")
        self.disk, self.lease = Disk(self.world), Pulse()

    def stop_as_spare(self):
        if self._spare:
            self.kill("spare-down")

    def _tail_was_lost(self, *_):
        """The database has all that was published, so nothing is excused."""
        self.world.tail_unnoticed = False
