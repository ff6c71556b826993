"""The felt, and the camera's reports of it."""

from controller.daemon.health import Checked, Condition
from controller.game.felt import Box, Felt

LAG_MS = 500  # at most, from a card's landing to its report
HANG_MS = 2000  # until a hung camera is given up on


class Camera:
    def __init__(self, world):
        self._world, self._fitted = world, world.house.camera
        self._boxes = {}
        self._told = None
        self._sound_since_ms = None
        self._hung = False

    def lay(self, place, card, face_up=True):
        world, box = self._world, Box(place, "down")
        if face_up:
            box = Box(place, "up", card)
            if world.rng.random() < 0.3 and world.meets("camera-unsure"):
                box = Box(place, "up", None, (card,))
            elif world.rng.random() < 0.3 and world.meets("camera-misread"):
                box = Box(place, "up", world.secrets.invent(world.another_card(card)))
        self._boxes[place] = box
        self._changed()

    def lift(self, place):
        del self._boxes[place]
        self._changed()

    def sweep(self):
        self._boxes = {}
        self._changed()

    def _changed(self):
        if self._fitted:
            self._world.clock.after(self._world.rng.randint(200, LAG_MS), self._report)

    def _report(self):
        if self._sound_since_ms is None or self._hung:
            return
        # An arm hides a box for a while. The camera does see the felt cleared, though.
        if "camera-slow" in self._world.active and len(self._boxes) > 1:
            self._changed()
        elif self._boxes != self._told:
            self._told = dict(self._boxes)
            self._tell(Felt(tuple(self._boxes.values())))

    def has_watched_since(self, ms):
        since_ms = self._sound_since_ms
        return since_ms is not None and since_ms < ms - 30_000 and not self._hung

    def connect(self):
        if self._fitted:
            world = self._world
            world.endure("restart", world.rng.randint(100, 2000), self._see, world.process)

    def _see(self, process=None):
        world = self._world
        broken = world.active.keys() & {"camera-down", "camera-hung"}
        if world.process and process in (None, world.process) and not broken:
            self._sound_since_ms, self._told, self._hung = world.clock.ms, None, False
            self._tell(Checked("camera", Condition("ok")))
            self._report()

    def disconnect(self):
        self._sound_since_ms = None

    def fail(self):
        self._world.endure("camera-down", self._world.outage_ms(), self._see)
        self.give_up()

    def hang(self):
        self._hung = True
        self._world.clock.after(HANG_MS, self.give_up)
        self._world.endure("camera-hung", HANG_MS + self._world.outage_ms(), self._see)

    def give_up(self):
        self.disconnect()
        self._tell(Checked("camera", Condition("down")))

    def _tell(self, arrival):
        if self._fitted and self._world.process:
            self._world.process.put("camera", arrival)
