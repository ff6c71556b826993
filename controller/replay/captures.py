"""Replaying a scanner's own bytes."""

from controller.errors import CannotRun
from controller.recordings import Recording
from controller.recordings.items import LinkChange, Wire
from controller.replay.report import Report
from controller.replay.rig import Rig
from controller.simulator.shoes import Burn
from controller.table.checks import complete_hands
from controller.table.inputs import LinkChanged
from controller.table.rules import HouseRules
from firmware_protocol import PROTOCOLS, Codes, lines, protocol_of
from firmware_protocol import messages as m

_FRAME_MS = 500  # where the capture has no times; too slow for a double read
_BETWEEN_COUPS_MS = 10_000
_OPENING_BYTES = 4096


def play_capture(
    recording: Recording, protocol: str, codes: Codes | None, decks: int, burn: Burn, report: Report
) -> None:
    device = PROTOCOLS[protocol]
    decoder = device.decoder(codes)
    rig = Rig(report, recording.header.started_ms if recording.header else 0)
    reader = None if device.follows_game else _Reader(rig, report)
    rules = HouseRules(
        "reader" if reader else "shoe",
        decks=decks,
        burn=burn,
        double_read_ms=round(lines.DOUBLE_READ_SECONDS * 1000) if protocol == "lines" else 0,
    )
    opening = b""
    for item in recording.items:
        if isinstance(item, LinkChange) and rig.state.shoe.number:
            decoder.resume(b"")
            rig.place = item.place
            rig.set_clock(round(item.seconds * 1000))
            rig.give(LinkChanged(item.up))
        elif isinstance(item, Wire):
            opening += item.data[: _OPENING_BYTES - len(opening)]
            for frame in decoder.feed(item.data):
                rig.place = item.place or f"offset {frame.offset}"
                timed = item.seconds
                rig.set_clock(
                    rig.now.steady_ms + _FRAME_MS if timed is None else round(timed * 1000)
                )
                if not rig.state.shoe.number:
                    rig.boot(rules)
                (reader or rig).scan(frame.message)
    if not decoder.frames:
        likelier = protocol_of(opening, codes)
        advice = f"try --protocol {likelier}" if likelier else "check the protocol and baud rate"
        raise CannotRun(f"{recording.path}: none of its bytes decode as {protocol}; {advice}")
    if reader:
        reader.end()
    if rig.state.coup.final:
        rig.void()
    report.end(rig.state, rig.place, damaged=decoder.damaged)


class _Reader:
    """A plain reader's capture lacks what the dealer did to put a mishap right.

    After one, no card is placed until a long pause shows where the next coup begins.
    """

    def __init__(self, rig: Rig, report: Report) -> None:
        self._rig, self._report = rig, report
        self._last_card_ms = 0
        self._lost_at: str | None = None
        self._skipped = 0

    def scan(self, message: m.Message) -> None:
        rig = self._rig
        if isinstance(message, m.Read | m.Unreadable):
            paused = rig.now.steady_ms - self._last_card_ms >= _BETWEEN_COUPS_MS
            self._last_card_ms = rig.now.steady_ms
            if paused and 0 < len(rig.state.coup.cards) < 4:
                self._report.note(rig.place, "a long pause splits the first four cards")
                self._lose_place()
            elif paused:
                self.end()
            self._skipped += self._lost_at is not None
            if rig.state.shoe.ended and not self._lost_at:
                rig.act("new-shoe")
        if self._lost_at:
            return
        rig.scan(message)
        coup = rig.state.coup
        held = {doubt.reason for doubt in coup.doubts}
        if held - {"impossible-card"} or any(not dealt.value for dealt in coup.cards.values()):
            self._lose_place()
        elif held and complete_hands(coup):
            rig.void()

    def _lose_place(self) -> None:
        self._rig.void()
        self._lost_at = self._rig.place

    def end(self) -> None:
        if self._lost_at and self._skipped:
            self._report.unplaced(self._lost_at, self._skipped)
        self._lost_at, self._skipped = None, 0
