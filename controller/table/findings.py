"""Which doubts stand between a coup and its result. Nothing else decides that."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Literal

from controller.game.tableau import SLOTS, Slot
from controller.table import doubts
from controller.table.facts import Reason
from controller.table.hands import (
    broken_rule,
    complete_hands,
    known_hands,
    may_have_lost_a_draw,
    place_name,
    result_of,
    verdict_mismatch,
    wanted_slot,
)
from controller.table.notes import Doubt
from controller.table.places import Place
from controller.table.state import State

_CLOSED_UNSEEING = ("first-card-missed", "lost-frames", "timer", "dealer")


def standing(state: State) -> list[Doubt]:
    """Those that the cards show, and those that last until a person clears them."""
    coup = state.coup
    found = [wrong] if (wrong := wrong_cards(state)) else []
    for doubt in coup.doubts:
        cause = doubt.cause
        if cause.lasts and cause.holds != "no" and not (cause.camera_clears and _all_seen(state)):
            found.append(doubt)
    if coup.doubts:  # keying on a table that has a device always leaves one
        found += _about_keyed_cards(state)
    device = awaited(state)
    if not wrong and device != "verdict" and (hands := complete_hands(coup)):
        verdict = coup.finished and coup.finished.verdict
        if verdict and (mismatch := verdict_mismatch(verdict, result_of(*hands))):
            found.append(Doubt(doubts.VERDICT_MISMATCH.name, None, mismatch))
        if not device and (last_check := _last_check(state)):
            found.append(Doubt(last_check.name))
    return found


def reasons_held(state: State) -> set[Reason]:
    return {reason for doubt in standing(state) if (reason := doubt.cause.reason)}


def needs_supervisor(state: State, doubt: Doubt) -> bool:
    who = doubt.cause.who
    return who == "supervisor" or (who == "supervisor-if-slips" and bool(state.slips.terminals))


def stopping(state: State, found: list[Doubt]) -> list[Doubt]:
    """Those that the dealer must stop for, the gravest first."""
    later = ("result",) if complete_hands(state.coup) else ("result", "end")
    stops = [doubt for doubt in found if doubt.cause.holds not in later]
    return sorted(stops, key=lambda d: (d.cause.holds != "cards", not needs_supervisor(state, d)))


def awaited(state: State) -> Literal["verdict", "camera"] | None:
    """The device whose word a complete coup is still waiting for."""
    coup = state.coup
    if coup.waited:
        return None
    if state.rules.kind.gives_verdict and not coup.finished:
        seen = state.rules.camera and _all_seen(state)
        if not state.listening or (seen and state.lifted):
            return None
        # A scanner that has missed a card may have gone silent, so the wait is only a short one.
        silent = seen and any(place.missed for place in coup.cards.values())
        return "camera" if silent else "verdict"
    if state.watching and not all(place.face == "up" for place in coup.cards.values()):
        return "camera"
    # A reader's word on the last card may be on its way, and must not open the next coup.
    overtaken = any(place.missed for place in coup.cards.values())
    return "camera" if overtaken and state.listening and state.rules.kind.is_counted else None


def _all_seen(state: State) -> bool:
    cards = state.coup.cards.values()
    return bool(cards) and all(one.value and one.word("look") == one.value for one in cards)


def _last_check(state: State) -> doubts.Cause | None:
    """Why a sound coup still needs a person."""
    coup, rules = state.coup, state.rules
    if rules.confirm:
        return doubts.CONFIRM
    if coup.finished and coup.finished.verdict:
        return None
    if not rules.camera:
        unchecked = rules.kind.gives_verdict
    elif _all_seen(state):
        return None
    else:
        unchecked = rules.kind.gives_verdict or state.lifted or _unseen_twin(state)
    return doubts.UNCHECKED if unchecked else doubts.CONFIRM if rules.confirm is None else None


def _unseen_twin(state: State) -> bool:
    """The scanner gave the same card twice running, and the camera finds only one."""
    return state.watching and any(
        one.scanned and one.scanned == other.scanned and bool(one.face) != bool(other.face)
        for one, other in pairwise(state.coup.cards.values())
    )


def _about_keyed_cards(state: State) -> Iterator[Doubt]:
    cards = state.coup.cards
    keyed = any("key" in place.readings for place in cards.values())
    if keyed and state.coup.raised(doubts.AFTER_LOST_TAIL):
        yield Doubt(doubts.KEYED_AGAIN.name)
    for at, (slot, place) in enumerate(cards.items()):
        if "key" not in place.readings:
            continue
        if overruled(state, place):
            yield Doubt(doubts.OVERRULED.name, slot, f"{place_name(slot)} was overruled by hand")
        unasked = place.readings["key"].unasked
        unseen = not place.readings.keys() & {"draw", "look"}
        maybe_early = state.coup.closed_by in _CLOSED_UNSEEING if unasked else state.lost_in_betting
        if at == 0 and unseen and maybe_early:
            yield Doubt(doubts.FIRST_CARD_KEYED.name)
        elif unasked and not place.word("show", "draw", "look"):
            yield Doubt(doubts.UNASKED.name, slot)
        if state.rules.kind.is_counted and "draw" in place.readings and not place.word("draw"):
            yield Doubt(doubts.MAY_BE_NO_CARD.name, slot)


def overruled(state: State, place: Place) -> bool:
    """The dealer's last word differs from a device's. A suit counts only if a bet rests on it."""
    if not place.public or place.disputed or "key" not in place.readings:
        return False
    length = 2 if "perfect_pair" in state.rules.pays else 1
    return len({one.card[:length] for one in place.readings.values() if one.card}) > 1


def wrong_cards(state: State) -> Doubt | None:
    """What must change on the table before there can be a result."""
    coup = state.coup
    for slot, place in coup.cards.items():
        if place.disputed and place.public:
            return _dispute(state, slot, place)
        if place.value is None and _given_up_on(state, place):
            return Doubt(doubts.UNREADABLE.name, slot, f"{place_name(slot)} was not read")
    hands = known_hands(coup)
    broken = broken_rule(*hands, final=False) if hands else None
    spent = cards_left(state) == 0 and not state.shoe.suspect
    if not (broken or coup.finished or (spent and coup.cards)):
        return None
    wanted = wanted_slot(state)
    if wanted is None:
        return Doubt(broken.reason, broken.slot, broken.rule) if broken else None
    if not (coup.finished or broken):
        return Doubt(doubts.TOO_FEW_CARDS.name)
    if may_have_lost_a_draw(state) or not coup.cards.keys() & SLOTS[: SLOTS.index(wanted)]:
        return Doubt(doubts.UNREADABLE.name, wanted, f"{place_name(wanted)} was never reported")
    missing = broken_rule(*hands) if hands else None
    rule = missing.rule if missing else "each hand takes two cards"
    return Doubt(doubts.MISSING_CARD.name, wanted, rule)


def _dispute(state: State, slot: Slot, place: Place) -> Doubt:
    said = [
        f"the {one.source} read "
        + ("another card" if state.concealing and one.card != place.public else one.card)
        for one in place.readings.values()
        if one.card
    ]
    by_camera = place.word("look") not in (None, place.value)
    cause = doubts.CAMERA_DISAGREES if by_camera else doubts.SCANNER_DISAGREES
    return Doubt(cause.name, slot, f"{place_name(slot)}: {', '.join(said)}")


def _given_up_on(state: State, place: Place) -> bool:
    if state.coup.finished:
        return True
    if state.rules.kind.gives_verdict:
        return place.face == "up" and not ("draw" in place.readings and state.listening)
    return place.face == "up" or "draw" in place.readings


def cards_left(state: State) -> int | None:
    if state.rules.decks is None:
        return None
    coup = state.coup
    out = state.shoe.used + len(coup.cards) + len(coup.queued) + len(state.extras)
    return state.rules.decks * 52 - out
