"""The serial line, from the scanner's mouth to the daemon's port."""

from collections import deque

from firmware_protocol import PROTOCOLS
from firmware_protocol.messages import Started

# What a spike or a power-up leaves on an idle line: a start bit, then a run of one level.
_SPIKES = bytes.fromhex("00 80 C0 E0 F0 F8 FC FE FF FF FF C5")


class Line:
    def __init__(self, world):
        self._world, self._rng = world, world.rng
        device = PROTOCOLS.get(world.house.protocol)
        self._encoder = device.encoder() if device else None
        # An adapter drops what comes while the daemon is away. Some serial servers keep it.
        self._keeps_bytes = world.rng.random() < 0.25
        self._kept = b""
        self._heard = deque(maxlen=6)  # the last frames that reached a port
        self.silent_since_ms = None  # frames have been lost in silence since then, and none heard
        self.to_damage = 0
        self.last_was_heard = False

    def connect(self):
        process = self._world.process
        if self._encoder and process and not process.port.open:
            process.port.set_open("unplugged" not in self._world.active)
            kept, self._kept = self._kept, b""
            self._deliver(kept)

    def unplug(self):
        self._kept = b""
        self._world.endure("unplugged", self._world.outage_ms(), self.connect)
        self._world.process.port.set_open(False)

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
        heard = self._deliver(b"".join(copies))
        # After exactly nine lost frames, a frame can equal the last one heard, and is a repeat.
        repeat = world.house.shoe and frame in self._heard
        self.last_was_heard = heard and not (silent or repeat)
        if silent:
            self.silent_since_ms = self.silent_since_ms or world.clock.ms
        elif heard:
            self.silent_since_ms = None
            self._heard.append(frame)
        return silent

    def _would_hide_the_gap(self, message, frame):
        """After nine frames lost, or a multiple, the Angel Eye's sequence shows no jump."""
        world, since_ms = self._world, self.silent_since_ms
        if since_ms is None or not world.house.shoe or isinstance(message, Started):
            return False
        if not self._heard or world.camera.has_watched_since(since_ms):
            return False
        last = self._heard[-1]
        hides = frame == last or (frame[1] - last[1]) % 9 == 1
        return hides and world.excuse("nine frames lost in silence")

    def _damaged(self, copy):
        """A flipped bit, or a cut. With no checksum, only a flip to no character is seen."""
        rng, damaged = self._rng, bytearray(copy)
        if self._world.house.shoe:
            damaged[rng.randrange(len(copy))] ^= 1 << rng.randrange(8)
            return bytes(damaged) if rng.random() < 0.7 else copy[: rng.randrange(len(copy) - 2)]
        damaged[rng.randrange(len(copy.strip())) + copy.startswith(b" ")] |= 0x80
        return bytes(damaged)

    def spike(self):
        self._deliver(bytes(self._rng.choices(_SPIKES, k=self._rng.randint(1, 8))))

    def babble(self):
        """A burst of any bytes at all, as from a bad earth or another device on the port."""
        noise = self._rng.randbytes(self._rng.choice((3, 10, 40, 200)))
        self._world.say("scanner", "noise", noise.hex())
        self._deliver(noise)

    def _deliver(self, data):
        world, process = self._world, self._world.process
        if not data or "unplugged" in world.active:
            return False
        if process and process.port.open:
            cut = self._rng.randrange(len(data)) if self._rng.random() < 0.2 else 0
            for part in (data[:cut], data[cut:]):
                process.port.receive(part)
            return True
        if self._keeps_bytes:
            self._kept += data
        return self._keeps_bytes
