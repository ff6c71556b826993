"""A serial port that the daemon has open, and the thread that reads it."""

from controller.daemon.health import Checked, Condition
from controller.devices.scanner.ports import CHUNK_BYTES
from controller.devices.scanner.reception import SILENCES, Silence


class Port:
    def __init__(self, process):
        self._process, self._clock = process, process.world.clock
        self.open = False
        self._unread = b""  # in the kernel
        self.filled_ms = None  # when the daemon last had to stop reading
        self._reads = 0

    def has_unread(self):
        return bool(self._unread) or not self.open

    def set_open(self, is_open):
        self.open, self._unread = is_open, b""
        self._reads += 1
        self._process.put("scanner", Checked("scanner", Condition("ok" if is_open else "down")))
        if is_open:
            self._await_silence(self._reads, self._clock.ms, 0)

    def receive(self, data):
        self._unread += data
        self.go_on()

    def go_on(self):
        if self._unread:
            self._process.threads.run("scanner", self._read)

    def _read(self):
        process, reads = self._process, self._reads
        while self._unread and process.inbox.has_room():
            data, self._unread = self._unread[:CHUNK_BYTES], self._unread[CHUNK_BYTES:]
            process.inbox.put_bytes(data)
            self._reads += 1
            if not process.inbox.has_room():
                self.filled_ms = process.inbox.now().steady_ms
        if self._reads != reads:
            self._await_silence(self._reads, self._clock.ms, 0)
            process.wake()

    def _await_silence(self, reads, heard_ms, at):
        due_ms = max(0, heard_ms + round(SILENCES[at] * 1000) - self._clock.ms)
        self._process.threads.after(due_ms, "scanner", self._silence, reads, heard_ms, at)

    def _silence(self, reads, heard_ms, at):
        if reads == self._reads and not self._unread:
            self._process.put("scanner", Silence(SILENCES[at]))
            if at + 1 < len(SILENCES):
                self._await_silence(reads, heard_ms, at + 1)
