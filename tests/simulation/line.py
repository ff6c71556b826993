"""The serial line, from the scanner's mouth to the daemon's port."""

from controller.daemon.health import Checked, Condition
from firmware_protocol import PROTOCOLS
from firmware_protocol.messages import Started

POWER_UP_NOISE = bytes.fromhex("FFFFFFFFC5FC")


class Line:
    def __init__(self, world):
        self._world, self._rng = world, world.rng
        device = PROTOCOLS.get(world.house.protocol)
        self._encoder = device.encoder() if device else None
        self._open = False
        self._waiting = b""
        self._last_heard = b""
        self._died_on = b""  # a frame that the daemon may have journalled as its last act
        self.silent_since_ms = None  # frames have been lost in silence since then, and none heard
        self.to_damage = 0
        self.last_was_heard = False

    def connect(self):
        if self._encoder and not self._open:
            self._open = "unplugged" not in self._world.active
            self._tell()
            if self._open:
                waiting, self._waiting = self._waiting, b""
                self._deliver(waiting)

    def disconnect(self):
        self._open, self._waiting = False, b""

    def unplug(self):
        self.disconnect()
        self._world.endure("unplugged", self._world.outage_ms(), self._plug_in)
        self._tell()

    def _plug_in(self):
        if self._world.machine.engine:
            self.connect()

    def _tell(self):
        self._world.machine.put(Checked("scanner", Condition("ok" if self._open else "down")))

    def send(self, message):
        """Says whether the message was lost on a line that looked idle."""
        world = self._world
        copies = self._encoder.encode(message)
        frame = copies[0]
        silent = "lead-out" in world.active or self._would_hide_the_gap(message, frame)
        if silent:
            copies = []
        elif self.to_damage:
            self.to_damage -= 1
            copies = [self._damaged(copy) for copy in copies]
            silent = world.house.shoe
        elif "damaged-copies" in world.coup.faults:
            for at in self._rng.sample(range(3), 2):
                copies[at] = self._damaged(copies[at])
        world.say("scanner", message, "(lost)" if silent else "")
        alive = world.machine.engine is not None
        heard = self._deliver(b"".join(copies))
        # After exactly nine lost frames, a frame can equal the last one heard, and is a repeat.
        repeat = world.house.shoe and frame in (self._last_heard, self._died_on)
        if alive and not silent:
            self._died_on = b"" if world.machine.engine else frame
        self.last_was_heard = heard and not (silent or repeat)
        if silent:
            self.silent_since_ms = self.silent_since_ms or world.clock.ms
        elif heard:
            self.silent_since_ms, self._last_heard = None, frame
        return silent

    def _would_hide_the_gap(self, message, frame):
        """After nine frames lost, or a multiple, the Angel Eye's sequence shows no jump."""
        since_ms, last = self.silent_since_ms, self._last_heard
        if since_ms is None or not self._world.house.shoe or isinstance(message, Started):
            return False
        if self._world.camera.has_watched_since(since_ms):
            return False
        return bool(last) and (frame == last or (frame[1] - last[1]) % 9 == 1)

    def _damaged(self, copy):
        """A flipped bit, or a cut. With no checksum, only a flip to no character is seen."""
        rng, damaged = self._rng, bytearray(copy)
        if self._world.house.shoe:
            damaged[rng.randrange(len(copy))] ^= 1 << rng.randrange(8)
            return bytes(damaged) if rng.random() < 0.7 else copy[: rng.randrange(len(copy) - 2)]
        damaged[rng.randrange(len(copy.strip())) + copy.startswith(b" ")] |= 0x80
        return bytes(damaged)

    def noise(self):
        self._deliver(POWER_UP_NOISE)

    def _deliver(self, data):
        machine = self._world.machine
        if data and self._open and self._rng.random() < 0.2:
            cut = self._rng.randrange(len(data))
            machine.put(data[:cut])
            data = data[cut:]
        if self._open:
            return bool(data) and machine.put(data) is not None
        if machine.engine is None and machine.buffers and "unplugged" not in self._world.active:
            self._waiting += data
            return True
        return False
