"""A shoe as timed wire bytes. Pure: `ports` has the clock and the port."""

from collections.abc import Iterable, Iterator
from random import Random
from typing import NamedTuple

from controller.rehearsal.recordings.items import Item
from controller.rehearsal.simulator.faults import Deal, Plan, opened_by_kept_card
from controller.rehearsal.simulator.script import (
    CARD_SECONDS,
    Beat,
    Dialect,
    Values,
    burn_beats,
    dialect_of,
)
from controller.rehearsal.simulator.shoes import Shoe, shoes_of
from firmware_protocol import PROTOCOLS, Codes
from firmware_protocol import messages as m
from firmware_protocol.lines import DOUBLE_READ_SECONDS

EQUAL_CARDS_SECONDS = 1.5 * DOUBLE_READ_SECONDS
UNPLUGGED_SECONDS = 1.0
_BYTE_SECONDS = 0.005
_NOISE = bytes(range(0xF8, 0x100))  # what an idle line makes of a spike


class Cue(NamedTuple):
    """One thing for the scanner to do: wait, and then send `data`."""

    pause: float  # seconds, at a dealer's pace
    data: bytes
    message: m.Message | None = None  # what `data` says, or would have said but for a fault
    least: float = 0  # the shortest that the pause may be, at any speed
    unplugged: bool = False  # the port is gone during the pause
    note: str | None = None  # for the person watching


def cues_of(
    items: Iterable[Item],
    protocol: str,
    *,
    values: Values = "at-end",
    codes: Codes | None = None,
    decks: int = 8,
    plan: Plan | None = None,
    seed: int = 0,
) -> Iterator[Cue]:
    """`items` come from `shoes.shuffled`, from a recorded shoe, or from `captures.cards_of`."""
    random = Random(seed)
    encoder = PROTOCOLS[protocol].encoder(codes)
    script = _script(
        shoes_of(items, decks), dialect_of(protocol, values), plan or Plan(protocol), random
    )
    before: m.Message | None = None
    for note, beat in script:
        copies = encoder.encode(beat.message)
        if not copies:
            # The dealer still takes the time.
            yield Cue(beat.pause, b"", note=note)
            continue
        cue = Cue(beat.pause, b"".join(copies), beat.message, note=note)
        if isinstance(beat.message, m.Read):
            if protocol == "lines" and beat.message == before and beat.fault != "double-read":
                cue = cue._replace(least=EQUAL_CARDS_SECONDS)
            before = beat.message
        yield from on_the_line(cue, copies, beat.fault, random)


def _script(
    shoes: Iterable[Shoe], dialect: Dialect, plan: Plan, random: Random
) -> Iterator[tuple[str | None, Beat]]:
    """Each beat, with a note if it begins a shoe or a coup."""
    cut_card_is_out = False
    for shoe_number, shoe in enumerate(shoes, 1):
        opening = burn_beats(shoe.burnt, dialect)
        if dialect != "plain" and (shoe_number == 1 or not shoe.burnt):
            opening.insert(0, Beat(CARD_SECONDS, m.Started()))
            if shoe_number > 1 and not cut_card_is_out:
                # With no burn, only a start that follows the cut card tells of a new shoe.
                opening.insert(0, Beat(CARD_SECONDS, m.CutCard()))
        yield from _noted(f"shoe {shoe_number}: {len(shoe.burnt)} burnt", opening)
        fault, cut_card_is_out = None, False
        for number, coup in enumerate(shoe.coups, 1):
            following = shoe.coups[number : number + 1]
            has_next = any(len(one.laid) >= 4 and one.cut_at != 0 for one in following)
            kept = fault == "overdraw-kept"
            fault, beats = plan.next_coup(Deal(coup, dialect, shoe.spare, has_next, random))
            if kept:
                beats = opened_by_kept_card(beats)
            cut_card_is_out |= any(isinstance(beat.message, m.CutCard) for beat in beats)
            note = f"shoe {shoe_number}, coup {number}"
            yield from _noted(f"{note}: {fault}" if fault else note, beats)
            if fault == "too-few-cards":
                break


def _noted(note: str, beats: list[Beat]) -> Iterator[tuple[str | None, Beat]]:
    return ((None if at else note, beat) for at, beat in enumerate(beats))


def on_the_line(cue: Cue, copies: list[bytes], fault: str | None, random: Random) -> Iterator[Cue]:
    match fault:
        case "noise":
            yield cue._replace(
                data=bytes(random.choices(_NOISE, k=random.randint(1, 6))) + cue.data
            )
        case "split":
            yield cue._replace(data=cue.data[:1])
            yield from (Cue(_BYTE_SECONDS, bytes([byte])) for byte in cue.data[1:])
        case "damaged" if len(copies) > 1:
            spared = random.randrange(len(copies))
            sent = (one if at == spared else _broken(one, random) for at, one in enumerate(copies))
            yield cue._replace(data=b"".join(sent))
        case "damaged":
            at = len(cue.data.rstrip(b"> \r\n")) - 1  # the last character of the card
            yield cue._replace(data=cue.data[:at] + _NOISE[-1:] + cue.data[at + 1 :])
        case "lost-frame":
            yield cue._replace(data=b"")
        case "lost-link":
            yield cue._replace(least=UNPLUGGED_SECONDS, unplugged=True)
        case _:
            yield cue


def _broken(frame: bytes, random: Random) -> bytes:
    """Flip a bit, drop a byte, or cut it short."""
    at = random.randrange(len(frame))
    flipped = bytes([frame[at] ^ 1 << random.randrange(8)])
    return frame[:at] + random.choice([flipped + frame[at + 1 :], frame[at + 1 :], b""])
