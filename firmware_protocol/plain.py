"""What the plain readers share: a stream of text, cut where each message ends."""

import re
from abc import ABC, abstractmethod

from firmware_protocol import messages as m
from firmware_protocol.stream import StreamDecoder

LONGEST = 256  # bytes of one message, with any noise in front; older bytes are forgotten
GIVE_UP_SECONDS = 2.0  # after this much silence, the rest of a message is not coming


class PlainDecoder(StreamDecoder, ABC):
    ending: re.Pattern[bytes]

    def feed(self, data: bytes) -> list[m.Frame]:
        stream, start = self._joined(data)
        found: list[m.Frame] = []
        at = 0
        for ending in self.ending.finditer(stream):
            at, end = max(at, ending.end() - LONGEST), ending.end()
            sound_before = self.frames
            found += self.read(stream[at:end], start + at)
            if self.frames > sound_before:
                self.undecoded = len(stream) - end
            at = end
        self._unfinished = stream[at:][-LONGEST:]
        return found

    def pause(self, seconds: float) -> list[m.Frame]:
        if not (self._unfinished and self.is_ended_by(self._unfinished, seconds)):
            return []
        piece, start = self._joined(b"")
        self._unfinished, sound_before = b"", self.frames
        found = self.read(piece, start)
        if self.frames > sound_before:
            self.undecoded = 0
        return found

    def is_ended_by(self, piece: bytes, silent_seconds: float) -> bool:
        return silent_seconds >= GIVE_UP_SECONDS

    @abstractmethod
    def read(self, piece: bytes, offset: int) -> list[m.Frame]:
        """Make out one piece of the stream, ending included, and count it as sound or damaged."""
