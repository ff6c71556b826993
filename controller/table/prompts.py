"""The dealer's next step: the words, the place to mark, and the button that does it."""

from collections.abc import Mapping
from typing import NamedTuple

from controller.game.cards import points, total
from controller.game.tableau import HAND_OF, SLOTS, Slot
from controller.table import doubts
from controller.table.betting import bar, delay
from controller.table.facts import Result, Void
from controller.table.findings import standing, stopping
from controller.table.hands import (
    FIRST_FOUR,
    Hands,
    complete_hands,
    drawn_after,
    known_hands,
    result_of,
    slots_to_turn,
    wanted_slot,
)
from controller.table.inputs import ActionName
from controller.table.notes import Doubt
from controller.table.state import State

KEY_IN = ("say.unreadable-card", "say.missing-card", "say.camera-disagrees")


class Prompt(NamedTuple):
    """`say` is the instruction and `why` its reason, as keys into a language's catalogue."""

    say: str
    why: str | None = None
    args: Mapping[str, str | int] = {}
    slot: Slot | None = None
    gold: tuple[ActionName, ...] = ()  # the first of these that is on offer does what it says


def prompt(state: State) -> Prompt:
    if not state.sight.disk_ok:
        return Prompt("say.stop", "why.disk")
    if state.coup.raised(doubts.BROKEN):
        return _about(Doubt(doubts.BROKEN.name))
    return _in_coup(state) if state.coup.cards else _between_coups(state)


def key_slot(state: State) -> Slot | None:
    """Where a keyed card goes: the place that the prompt marks, if it marks one."""
    slot = prompt(state).slot or _next_place(state)
    place = state.coup.cards.get(slot) if slot else None
    return None if place and place.value and not (place.disputed and place.public) else slot


def _next_place(state: State) -> Slot | None:
    cards = state.coup.cards
    if not cards:
        return "banker_1" if state.kept else "player_1"
    empty = [slot for slot in FIRST_FOUR if slot not in cards]
    unknown = [slot for slot in SLOTS if slot in cards and cards[slot].value is None]
    return next(iter(empty + unknown), None) or wanted_slot(state)


def why(doubt: Doubt) -> str:
    return doubt.cause.why or f"doubt.{doubt.cause.reason}"


def announcement(ending: Result | Void) -> Prompt:
    if isinstance(ending, Void):
        return Prompt("say.void", "why.void")
    low, high = sorted((ending.player_total, ending.banker_total))
    args: dict[str, str | int] = {"high": high, "low": low}
    natural = "why.natural" if ending.natural else None
    if ending.winner == "tie":
        return Prompt("say.tie", natural, args)
    return Prompt("say.wins", natural, args | {"hand": ending.winner})


def _about(doubt: Doubt) -> Prompt:
    slot = doubt.slot if doubt.cause.holds == "cards" else None
    return Prompt(
        doubt.cause.say, why(doubt), {"slot": slot} if slot else {}, slot, doubt.cause.gold
    )


def _key_in(slot: Slot) -> Prompt:
    return Prompt("say.unreadable-card", "why.unreported", {"slot": slot}, slot)


def _in_coup(state: State) -> Prompt:
    cards, found, to_turn = state.coup.cards, standing(state), slots_to_turn(state)
    stops = stopping(state, found)
    # Nobody can key in a card that is still face down.
    unread = stops[0].slot if stops and stops[0].cause is doubts.UNREADABLE else None
    if stops and not (to_turn and unread):
        # Once a later card is out, it is too late to draw this one.
        undrawn = unread and unread not in cards and not drawn_after(state.coup, unread)
        return _key_in(unread) if unread and undrawn else _about(stops[0])
    if state.scanner.errors and state.sight.link_up:
        return _scanner_error(state)
    if to_turn:
        return Prompt("say.turn", None, {"hand": HAND_OF[to_turn[0]]}, gold=("turn",))
    if hands := complete_hands(state.coup):
        return _complete(hands, confirm=bool(found))
    slot = _next_place(state)
    unseeing = state.rules.has_device and not (state.listening or state.watching)
    skipped = slot and slot not in cards and drawn_after(state.coup, slot)
    if slot and (unseeing or skipped):
        return _key_in(slot)
    if slot and slot not in cards:
        return _card_to(slot, known_hands(state.coup))
    if any(place.face == "down" and not place.value for place in cards.values()):
        unreadable = not (state.watching or state.rules.kind.gives_verdict)
        return _key_in(slot) if slot and unreadable else Prompt("say.turn-cards")
    if "banker_3" in cards:
        return Prompt("say.no-more-cards", "why.verdict")
    return Prompt("say.follow-shoe", "why.withheld")


def _card_to(slot: Slot, hands: Hands | None) -> Prompt:
    args: dict[str, str | int] = {"hand": HAND_OF[slot], "slot": slot}
    if hands is None:
        return Prompt("say.card-to", "why.place", args, slot)
    player, banker = hands
    args |= {"player": total(player[:2]), "banker": total(banker[:2])}
    if slot == "player_3":
        return Prompt("say.card-to", "why.player-draws", args, slot)
    if len(player) == 2:
        return Prompt("say.card-to", "why.player-stands", args, slot)
    return Prompt("say.card-to", "why.banker-draws", args | {"third": points(player[2])}, slot)


def _complete(hands: Hands, *, confirm: bool) -> Prompt:
    result = result_of(*hands)
    outcome = announcement(result)
    if confirm:
        return Prompt("say.confirm", outcome.say, outcome.args, gold=("confirm",))
    if result.natural:
        return Prompt("why.natural", "why.verdict", outcome.args)
    if len(result.banker) == 3:
        return Prompt("say.no-more-cards", "why.verdict")
    stands = "why.both-stand" if len(result.player) == 2 else "why.banker-stands"
    args = {"player": result.player_total, "banker": result.banker_total}
    return Prompt("say.no-more-cards", stands, args)


def _scanner_error(state: State) -> Prompt:
    code = state.scanner.errors[0]
    error = f"error.{code if 1 <= code <= 7 else 'other'}"
    return Prompt("say.clear-error", error, {"code": code}, gold=("clear-error",))


def _between_coups(state: State) -> Prompt:
    if state.scanner.errors and state.sight.link_up:
        return _scanner_error(state)
    if state.extras and not state.rules.kind.runs_the_shoe:
        return Prompt("say.discard", "why.extra-card", gold=("discard-extra",))
    if state.phase == "result" and state.last and state.last.ending:
        return announcement(state.last.ending)
    if state.shoe.ended:
        return Prompt("say.shuffle", "why.shoe-ended", gold=("new-shoe",))
    if state.phase == "burning":
        return _burn(state)
    if state.paused:
        return Prompt("say.paused", gold=("resume",))
    if state.phase != "betting":
        return _before_the_first_card(state)
    reason = None if state.timer else "why.no-timer"
    if reason and not (state.listening or state.watching):
        reason = "why.close-first"
    elif state.coup.number == state.shoe.last_coup:
        reason = "why.last-coup"
    return Prompt("say.place-bets", reason, gold=("close-betting",))


def _before_the_first_card(state: State) -> Prompt:
    waiting, barred = delay(state), bar(state)
    if waiting == "blind":
        return Prompt(
            "say.blind", "why.undecodable" if state.sight.link == "undecodable" else "why.blind"
        )
    if state.phase == "waiting" and (waiting or not barred):
        return Prompt(f"say.{waiting}", f"why.{waiting}") if waiting else Prompt("say.wait")
    by_a_gap = state.coup.closed_by in ("blind", "lost-frames", "scanner-error")
    reason = barred or ("was-blind" if by_a_gap else "no-more-bets")
    if state.kept:
        return Prompt("say.kept-card", f"why.{reason}", slot="banker_1")
    if state.slips.terminals and state.scanner.adrift and not state.watching:
        return _key_in("player_1")
    return Prompt("say.card-to", f"why.{reason}", {"hand": "player"}, "player_1")


def _burn(state: State) -> Prompt:
    shoe = state.shoe
    if shoe.burn_left:
        # Face-down cards cannot be keyed, so with no scanner the dealer says when they are gone.
        gold: tuple[ActionName, ...] = () if state.sight.link_up else ("end-burn",)
        return Prompt("say.burn", "why.burn", {"count": shoe.burn_left}, gold=gold)
    if shoe.burnt:
        return Prompt("say.finish-burn", "why.burn-unread", gold=("end-burn",))
    return Prompt("say.show-burn-card", "why.burn")
