"""Playing a recording through the real decoder and the real table, in virtual time."""

from collections.abc import Mapping
from typing import NamedTuple

from controller.rehearsal.recordings import Recording
from controller.rehearsal.replay.captures import play_capture
from controller.rehearsal.replay.journals import play_journal
from controller.rehearsal.replay.report import Report
from controller.rehearsal.replay.shoes import play_shoes
from controller.rehearsal.simulator.shoes import Burn


class Options(NamedTuple):
    protocol: str | None = None
    codes: Mapping[str, str] | None = None
    decks: int = 8
    burn: Burn = "none"  # of a plain reader's capture; other recordings say for themselves


def play(recording: Recording, options: Options, report: Report) -> None:
    protocol, codes, decks, burn = options
    protocol = protocol or (recording.header.protocol if recording.header else "angel-eye")
    if recording.kind == "journal":
        play_journal(recording.items, report)
    elif recording.kind == "wire":
        play_capture(recording, protocol, codes, decks, burn, report)
    else:
        play_shoes(recording.items, protocol, codes, decks, report)
