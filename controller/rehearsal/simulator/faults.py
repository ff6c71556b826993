"""Mishaps at the table and faults on the line, by name or at a seeded rate."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import NamedTuple

from controller.errors import CannotRun
from controller.game.cards import Card
from controller.game.tableau import SLOTS
from controller.rehearsal.recordings.coups import Coup
from controller.rehearsal.simulator.script import (
    BURST_SECONDS,
    CARD_SECONDS,
    Beat,
    Dialect,
    coup_beats,
)
from firmware_protocol import PROTOCOLS
from firmware_protocol import messages as m

_CANNOT_READ, _OVERDRAW, _PUSHED_BACK = 1, 2, 4
_EARLY_SECONDS = 6.0  # past a table's usual result pause, and well inside its betting time


@dataclass(frozen=True)
class Deal:
    """A coup about to be dealt, and what a mishap needs to spoil it."""

    coup: Coup
    dialect: Dialect
    spare: list[Card]
    has_next: bool
    random: Random

    def beats(self) -> list[Beat]:
        return coup_beats(self.coup, self.dialect)

    def a_later_draw(self, beats: list[Beat]) -> int:
        """Not the first: missing that one is a case of its own."""
        return self.random.choice(_draws(beats)[1:])


def _draws(beats: list[Beat]) -> list[int]:
    return [at for at, beat in enumerate(beats) if isinstance(beat.message, m.Drawn | m.Read)]


def _inserted(beats: list[Beat], after: int, *messages: m.Message) -> list[Beat]:
    extra = [Beat(CARD_SECONDS, message) for message in messages]
    return beats[: after + 1] + extra + beats[after + 1 :]


def _overdraw(deal: Deal) -> list[Beat] | None:
    if not deal.spare:
        return None
    beats, card = deal.beats(), deal.spare.pop(deal.random.randrange(len(deal.spare)))
    if deal.dialect == "plain":
        return [*beats, Beat(CARD_SECONDS, m.Read(card))]
    drawn = m.ExtraDrawn(card if deal.dialect == "as-drawn" else None)
    cleared = m.Erred(_OVERDRAW), drawn, m.ExtraDiscarded(card), m.Cleared(_OVERDRAW)
    return _inserted(beats, _draws(beats)[-1], *cleared)


def _overdraw_kept(deal: Deal) -> list[Beat] | None:
    """`opened_by_kept_card` does the rest, in the next coup."""
    if not deal.has_next:
        return None
    beats = deal.beats()
    if deal.dialect == "plain":
        return beats
    kept = m.Erred(_OVERDRAW), m.ExtraDrawn(None), m.Cleared(_OVERDRAW)
    return _inserted(beats, _draws(beats)[-1], *kept)


def opened_by_kept_card(beats: list[Beat]) -> list[Beat]:
    first, *rest = beats
    if isinstance(first.message, m.Drawn):
        first = first._replace(message=m.ExtraKept(first.message.slot, first.message.card))
    return [first._replace(pause=CARD_SECONDS), rest[0]._replace(pause=first.pause), *rest[1:]]


def _missing_card(deal: Deal) -> list[Beat] | None:
    laid = list(deal.coup.laid.items())
    if len(laid) < 5:
        return None
    return coup_beats(deal.coup._replace(laid=dict(laid[:-1]), winner=None), deal.dialect)


def _wrong_hand(deal: Deal) -> list[Beat] | None:
    if len(deal.coup.laid) != 5:
        return None
    *first_four, (slot, card) = deal.coup.laid.items()
    laid = dict([*first_four, (SLOTS[5] if slot == SLOTS[4] else SLOTS[4], card)])
    return coup_beats(deal.coup._replace(laid=laid, winner=None), deal.dialect)


def _early_card(deal: Deal) -> list[Beat]:
    first, *rest = deal.beats()
    return [first._replace(pause=_EARLY_SECONDS), *rest]


def _unreadable(deal: Deal) -> list[Beat]:
    beats = deal.beats()
    at = deal.a_later_draw(beats)
    draw = beats[at].message
    if not isinstance(draw, m.Drawn):
        beats[at] = beats[at]._replace(message=m.Unreadable())
        return beats
    for each, beat in enumerate(beats):
        if isinstance(beat.message, m.Drawn | m.Shown) and beat.message.slot == draw.slot:
            beats[each] = beat._replace(message=replace(beat.message, card=None))
    return _inserted(beats, at, m.Erred(_CANNOT_READ), m.Cleared(_CANNOT_READ))


def _double_read(deal: Deal) -> list[Beat]:
    beats = deal.beats()
    at = deal.a_later_draw(beats)
    beats.insert(at + 1, Beat(BURST_SECONDS, beats[at].message, "double-read"))
    return beats


def _restart(deal: Deal) -> list[Beat]:
    beats = deal.beats()
    return [*beats[: deal.a_later_draw(beats)], Beat(CARD_SECONDS, m.Started())]


def _shoe_error(deal: Deal) -> list[Beat]:
    beats = deal.beats()
    after = deal.a_later_draw(beats) - 1
    if deal.dialect == "plain":
        return _inserted(beats, after, m.Alarm("Simulated alarm"))
    return _inserted(beats, after, m.Erred(_PUSHED_BACK, halted=True), m.Cleared(_PUSHED_BACK))


def _wrong_verdict(deal: Deal) -> list[Beat]:
    beats = deal.beats()
    for at, beat in enumerate(beats):
        if isinstance(right := beat.message, m.Verdict):
            wrong = replace(right, winner="banker" if right.winner == "player" else "player")
            beats[at] = beat._replace(message=wrong)
    return beats


def _too_few_cards(deal: Deal) -> list[Beat]:
    """The shoe ends here."""
    beats = deal.beats()
    return beats[: deal.a_later_draw(beats)]


def _on_the_line(name: str) -> Callable[[Deal], list[Beat]]:
    """Mark where the fault strikes; it is done to the bytes, once there are any."""

    def mark(deal: Deal) -> list[Beat]:
        beats = deal.beats()
        everywhere = name in ("noise", "split") or (name == "damaged" and deal.dialect != "plain")
        for at in range(len(beats)) if everywhere else [deal.a_later_draw(beats)]:
            beats[at] = beats[at]._replace(fault=name)
        return beats

    return mark


class Fault(NamedTuple):
    spoil: Callable[[Deal], list[Beat] | None]  # `None` if it cannot happen in this coup
    protocols: tuple[str, ...] = tuple(PROTOCOLS)


FAULTS = {
    "overdraw": Fault(_overdraw),
    "overdraw-kept": Fault(_overdraw_kept),
    "missing-card": Fault(_missing_card),
    "wrong-hand": Fault(_wrong_hand, ("angel-eye",)),
    "early-card": Fault(_early_card),
    "unreadable": Fault(_unreadable),
    "double-read": Fault(_double_read, ("lines",)),
    "restart": Fault(_restart, ("angel-eye",)),
    "shoe-error": Fault(_shoe_error, ("angel-eye", "bee-tek")),
    "wrong-verdict": Fault(_wrong_verdict, ("angel-eye",)),
    "too-few-cards": Fault(_too_few_cards),
} | {
    name: Fault(_on_the_line(name))
    for name in ("noise", "split", "damaged", "lost-frame", "lost-link")
}


class Plan:
    """`NAME@7` strikes once, at the first coup from the seventh on in which it can happen.

    A bare `NAME` is `NAME@1`; but with a rate, the bare names (or, without any, all that the
    protocol has) are what each coup may suffer with that chance. A coup suffers one at most.
    """

    def __init__(self, protocol: str, asked: Sequence[str] = (), rate: float = 0) -> None:
        possible = [name for name, fault in FAULTS.items() if protocol in fault.protocols]
        self._rate = rate
        self._coup = 0
        self._by_chance: list[str] = []
        self.waiting: list[tuple[int, str]] = []
        for text in asked:
            name, timed, coup = text.lower().partition("@")
            if name not in possible:
                raise CannotRun(f"{protocol} has no fault {name!r}; it has {', '.join(possible)}")
            if timed and not (coup.isdecimal() and len(coup) < 10 and int(coup)):
                raise CannotRun(f"in the fault {text!r}, @ takes a coup's number, as in {name}@7")
            if rate and not timed:
                self._by_chance.append(name)
            else:
                self.waiting.append((int(coup or 1), name))
        self._by_chance = self._by_chance or possible

    def next_coup(self, deal: Deal) -> tuple[str | None, list[Beat]]:
        """The fault that strikes this coup, if any, and the coup as it is then dealt."""
        self._coup += 1
        if len(deal.coup.laid) < 4 or not deal.coup.finished:
            return None, deal.beats()
        for due, name in self.waiting:
            if due <= self._coup and (beats := FAULTS[name].spoil(deal)):
                self.waiting.remove((due, name))
                return name, beats
        if deal.random.random() < self._rate:
            for name in deal.random.sample(self._by_chance, len(self._by_chance)):
                if beats := FAULTS[name].spoil(deal):
                    return name, beats
        return None, deal.beats()
