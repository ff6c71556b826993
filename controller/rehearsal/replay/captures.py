"""Replaying a scanner's own bytes."""

from controller.errors import CannotRun
from controller.rehearsal.recordings import Recording
from controller.rehearsal.recordings.items import LinkChange, Wire
from controller.rehearsal.replay.plain import PlainReader
from controller.rehearsal.replay.report import Report
from controller.rehearsal.replay.rig import Rig
from controller.rehearsal.simulator.shoes import Burn
from controller.table.inputs import LinkChanged
from controller.table.rules import HouseRules
from firmware_protocol import PROTOCOLS, Codes, lines, protocol_of
from firmware_protocol.messages import Frame

_FRAME_MS = 500  # where the capture has no times; too slow for a double read
_OPENING_BYTES = 4096


def play_capture(
    recording: Recording, protocol: str, codes: Codes | None, decks: int, burn: Burn, report: Report
) -> None:
    device = PROTOCOLS[protocol]
    decoder = device.decoder(codes)
    rig = Rig(report, recording.header.started_ms if recording.header else 0)
    reader = None if device.follows_game else PlainReader(rig, report)
    rules = HouseRules(
        "reader" if reader else "shoe",
        decks=decks,
        burn=burn,
        double_read_ms=round(lines.DOUBLE_READ_SECONDS * 1000) if protocol == "lines" else 0,
    )
    opening = b""

    def scan(frames: list[Frame], item: Wire) -> None:
        for frame in frames:
            rig.place = item.place or f"offset {frame.offset}"
            timed = item.seconds
            rig.set_clock(rig.now.steady_ms + _FRAME_MS if timed is None else round(timed * 1000))
            if not rig.state.shoe.number:
                rig.boot(rules)
            (reader or rig).scan(frame.message)

    last: Wire | None = None
    for item in recording.items:
        if (
            isinstance(item, LinkChange | Wire)
            and last
            and None not in (last.seconds, item.seconds)
        ):
            scan(decoder.pause((item.seconds or 0) - (last.seconds or 0)), last)
        if isinstance(item, LinkChange) and rig.state.shoe.number:
            decoder.resume(b"")
            rig.place = item.place
            rig.set_clock(round(item.seconds * 1000))
            rig.give(LinkChanged(item.up))
        elif isinstance(item, Wire):
            opening += item.data[: _OPENING_BYTES - len(opening)]
            scan(decoder.feed(item.data), last := item)
    if last and last.seconds is not None:
        scan(decoder.pause(lines.WHOLE_CODE_SECONDS), last)
    if not decoder.frames:
        likelier = protocol_of(opening, codes)
        advice = f"try --protocol {likelier}" if likelier else "check the protocol and baud rate"
        raise CannotRun(f"{recording.path}: none of its bytes decode as {protocol}; {advice}")
    if reader:
        reader.end()
    if rig.state.coup.finished:
        rig.void()
    report.end(rig.place, damaged=decoder.damaged)
