"""What the scanner's line tells the table, and whether that line can be trusted. Pure."""

import re
from collections import deque
from typing import NamedTuple

from controller.devices.scanner.commands import Commands
from controller.table.inputs import LinkChanged, Scanned
from firmware_protocol import angel_eye
from firmware_protocol.lines import NO_CODE_SECONDS, WHOLE_CODE_SECONDS
from firmware_protocol.messages import Decoder, Frame, Started
from firmware_protocol.plain import GIVE_UP_SECONDS

# The link reports a silence as it reaches each of these lengths, in seconds.
SILENCES = (WHOLE_CODE_SECONDS, NO_CODE_SECONDS, GIVE_UP_SECONDS, angel_eye.NO_COPY_SECONDS)

UNDECODED_BYTES = 64  # more than any message and the noise of a power-up together
NOISE_BYTES = 8  # a spike on the line, or a power-up, makes no more than this
BURSTS, BURSTS_MS = 3, 10_000  # noise that comes this often keeps time with a dealer

_TEXT = re.compile(rb"[0-9A-Za-z]{2}")


class Silence(NamedTuple):
    """No byte has come for this long."""

    seconds: float


class Reception:
    """Bytes that do not become messages may be cards, so the table is told that it cannot see."""

    def __init__(self, decoder: Decoder, line: str, commands: Commands | None = None) -> None:
        """`line` names the protocol and speed."""
        self.decoder, self.commands, self._line = decoder, commands, line
        self._link = ("starting", "")
        self._told: LinkChanged | None = None
        self._just_started = False
        self._forget_strays()

    def _forget_strays(self) -> None:
        self._undecodable = False
        self._strays = b""  # since the last message, or the last long silence
        self._bursts_ms: deque[int] = deque(maxlen=BURSTS)
        self._excused = False  # they are the ending, or the damaged copies, of a message
        self._undecoded_before = self.decoder.undecoded

    @property
    def is_open(self) -> bool:
        return self._link[0] == "ok"

    @property
    def card_may_be_coming(self) -> bool:
        """Text has arrived that is not yet known to be a message, or to be none."""
        return not (self._excused or self._undecodable) and _TEXT.search(self._strays) is not None

    def link_changed(self, status: str, detail: str) -> list[Scanned | LinkChanged]:
        self._link = (status, detail)
        self.decoder.resume(b"")
        self._forget_strays()
        if self.commands:
            self.commands.start_again()
        return self.changes()

    def received(self, data: bytes, now_ms: int) -> list[Scanned | LinkChanged]:
        sound, undecoded = self.decoder.frames, self.decoder.undecoded
        frames = self.decoder.feed(data)
        if (stray := self.decoder.undecoded - undecoded) > 0:
            self._strays = (self._strays + data[-stray:])[-UNDECODED_BYTES:]
        if isinstance(self.decoder, angel_eye.Decoder) and self.commands:
            while self.decoder.answers:
                self.commands.answered(self.decoder.answers.popleft(), now_ms)
        return self._inputs(frames, sound)

    def fell_silent(self, seconds: float, now_ms: int) -> list[Scanned | LinkChanged]:
        sound = self.decoder.frames
        inputs = self._inputs(self.decoder.pause(seconds), sound)
        if seconds < GIVE_UP_SECONDS and self.decoder.in_mid_message():
            return inputs
        if self._strays.strip() and not self._excused:
            self._undecodable |= self._may_be_cards(seconds, now_ms)
        if seconds >= NO_CODE_SECONDS:
            self._strays, self._excused = b"", False
        return inputs + self.changes()

    def _may_be_cards(self, silent_seconds: float, now_ms: int) -> bool:
        if silent_seconds >= NO_CODE_SECONDS:
            return len(self._strays) > NOISE_BYTES or _TEXT.search(self._strays) is not None
        self._bursts_ms.append(now_ms)
        return len(self._bursts_ms) == BURSTS and now_ms - self._bursts_ms[0] <= BURSTS_MS

    def _inputs(self, frames: list[Frame], sound_before: int) -> list[Scanned | LinkChanged]:
        if frames:
            self._just_started = isinstance(frames[-1].message, Started)
        if self.decoder.frames > sound_before:
            self._forget_strays()
            self._excused, self._undecoded_before = True, 0
            if self.commands:
                # A second start in a row is the same frame again, so it may not be among `frames`.
                messages = [frame.message for frame in frames]
                starts = any(isinstance(message, Started) for message in messages)
                self.commands.heard(messages, restarted=starts or self._just_started)
        inputs = self.changes()
        if frames and not self._undecodable:  # else another device could fill the journal
            self._excused = True
            inputs += [Scanned(frame.message, frame.raw.hex()) for frame in frames]
        self._undecodable |= self.decoder.undecoded - self._undecoded_before > UNDECODED_BYTES
        return inputs + self.changes()

    def changes(self) -> list[Scanned | LinkChanged]:
        """What the table has yet to be told of the line."""
        if self._link[0] == "starting":
            return []
        if not self.is_open:
            now = LinkChanged(False)
        elif self._undecodable:
            now = LinkChanged(False, "undecodable")
        elif self.commands and self.commands.gone_silent:
            now = LinkChanged(False, "silent")
        else:
            now = LinkChanged(True)
        told, self._told = self._told, now
        return [] if now == told else [now]

    def condition(self) -> tuple[str, str]:
        """The scanner's status in health, and its detail."""
        if not self.is_open:
            return self._link
        if self._undecodable:
            advice = "check scanner.protocol and scanner.baud"
            return "undecodable", f"bytes are arriving but none decode as {self._line}: {advice}"
        return (self.commands and self.commands.trouble()) or self._link
