"""Playing a wire capture: as it was, or as the cards that it holds."""

from collections.abc import Iterable, Iterator

from controller.game.cards import Card, burn_count
from controller.game.tableau import SLOTS, Slot
from controller.rehearsal.recordings.items import Cut, Draw, Item, LinkChange, NewShoe, Row, Wire
from controller.rehearsal.simulator.cues import EQUAL_CARDS_SECONDS, Cue
from controller.rehearsal.simulator.script import BETWEEN_COUPS_SECONDS, BURST_SECONDS, CARD_SECONDS
from controller.rehearsal.simulator.shoes import Burn
from firmware_protocol import PROTOCOLS, Codes
from firmware_protocol import messages as m
from firmware_protocol.lines import DOUBLE_READ_SECONDS

_MOST_HELD_BYTES = 4096


def as_captured(items: Iterable[Item], protocol: str, codes: Codes | None = None) -> Iterator[Cue]:
    """Every byte, garbage too: at the recorded times, or else at a dealer's pace."""
    decoder = PROTOCOLS[protocol].decoder(codes)
    equal_cards = _EqualCards(protocol)
    clock, unplugged, held = 0.0, False, bytearray()
    for item in items:
        match item:
            case LinkChange(up=up):
                unplugged |= not up and clock > 0
            case Wire(data=data, seconds=None):
                for byte in data:
                    held.append(byte)
                    frames = decoder.feed(bytes([byte]))
                    if frames or len(held) == _MOST_HELD_BYTES:
                        message = frames[-1].message if frames else None
                        least = EQUAL_CARDS_SECONDS * (equal_cards.gap(message, None) is not None)
                        yield Cue(_pause_before(message), bytes(held), message, least)
                        held.clear()
            case Wire(data=data, seconds=seconds) if seconds is not None:
                said = [frame.message for frame in decoder.feed(data)]
                gaps = [equal_cards.gap(message, seconds) or 0 for message in said]
                least = EQUAL_CARDS_SECONDS * any(gap >= DOUBLE_READ_SECONDS for gap in gaps)
                yield Cue(max(seconds - clock, 0), data, next(iter(said), None), least, unplugged)
                clock, unplugged = seconds, False
    if held:
        yield Cue(0, bytes(held))


def _pause_before(message: m.Message | None) -> float:
    match message:
        case m.Drawn(slot="player_1"):
            return BETWEEN_COUPS_SECONDS
        case m.Shown() | m.Verdict() | m.StandingBy() | None:
            return BURST_SECONDS
    return CARD_SECONDS


class _EqualCards:
    def __init__(self, protocol: str) -> None:
        self._matter = protocol == "lines"
        self._last: m.Read | None = None
        self._last_at = 0.0

    def gap(self, message: m.Message | None, seconds: float | None) -> float | None:
        """The time since the card before, if this is the same card."""
        if not (self._matter and isinstance(message, m.Read)):
            return None
        now = self._last_at + CARD_SECONDS if seconds is None else seconds
        gap = now - self._last_at if message == self._last else None
        self._last, self._last_at = message, now
        return gap


def cards_of(
    items: Iterable[Item], protocol: str, codes: Codes | None = None, burn: Burn = "none"
) -> Iterator[Item]:
    """The cards of a capture, to be dealt again. Its own mishaps are left behind."""
    messages = _messages(items, protocol, codes)
    return _coups(messages) if PROTOCOLS[protocol].follows_game else _draws(messages, burn)


def _messages(
    items: Iterable[Item], protocol: str, codes: Codes | None
) -> Iterator[tuple[str, m.Message]]:
    decoder = PROTOCOLS[protocol].decoder(codes)
    equal_cards = _EqualCards(protocol)
    for item in items:
        if isinstance(item, Wire):
            for frame in decoder.feed(item.data):
                gap = equal_cards.gap(frame.message, item.seconds)
                if gap is None or gap >= DOUBLE_READ_SECONDS:
                    yield item.place or f"offset {frame.offset}", frame.message


def _coups(messages: Iterable[tuple[str, m.Message]]) -> Iterator[Item]:
    """Each coup that reached a verdict with all its values known."""
    laid: dict[Slot, Card | None] = {}
    burnt: list[Card] | None = None
    for place, message in messages:
        match message:
            case m.Drawn(slot, card) | m.ExtraKept(slot, card):
                laid = ({} if slot == "player_1" else laid) | {slot: card}
            case m.Shown(slot, card):
                laid[slot] = card or laid.get(slot)
            case m.BurnSet(card):
                burnt = [card] if card else []
            case m.Burnt(card) if card and burnt and len(burnt) <= burn_count(burnt[0]):
                burnt.append(card)
            case m.Started():
                laid = {}
            case m.Verdict(winner):
                if burnt is not None:
                    yield NewShoe(place, tuple(burnt))
                known = {slot: card for slot in SLOTS if (card := laid.get(slot))}
                if len(known) == len(laid) >= 4:
                    yield Row(place, known, winner)
                laid, burnt = {}, None


def _draws(messages: Iterable[tuple[str, m.Message]], burn: Burn) -> Iterator[Item]:
    burnt: list[Card] = []
    burning = burn == "first-card"
    for place, message in messages:
        if isinstance(message, m.CutCard):
            yield Cut(place)
        elif isinstance(message, m.Read) and not burning:
            yield Draw(place, message.card)
        elif isinstance(message, m.Read):
            burnt.append(message.card)
            if len(burnt) > burn_count(burnt[0]):
                burning = False
                yield NewShoe(place, tuple(burnt))
