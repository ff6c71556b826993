"""The dealer's next step, as keys into a language's catalogue."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from controller.game.cards import points, total
from controller.game.tableau import HAND_OF, Slot
from controller.table.betting import bar, delay
from controller.table.checks import (
    Hands,
    complete_hands,
    fault,
    known_hands,
    result_of,
    wanted_slot,
)
from controller.table.ending import awaited
from controller.table.facts import Result, Void
from controller.table.offers import hand_to_turn
from controller.table.state import NOTHING, State

Phase = Literal["idle", "burning", "betting", "dealing", "held", "result"]


class Prompt(NamedTuple):
    """`say` is the instruction and `why` its reason. `slot` is the place to mark on the layout."""

    say: str
    why: str | None = None
    args: Mapping[str, str | int] = NOTHING
    slot: Slot | None = None


def phase(state: State) -> Phase:
    coup = state.coup
    if not state.sight.disk_ok:
        return "held"
    if coup.cards:
        return "held" if coup.doubts or state.errors or fault(state) else "dealing"
    if state.showing_result:
        return "result"
    if state.shoe.burning:
        return "burning"
    if coup.betting == "open":
        return "betting"
    return "dealing" if coup.closed_by in ("timer", "dealer", "card") else "idle"


def prompt(state: State) -> Prompt:
    if not state.sight.disk_ok:
        return Prompt("say.stop", "why.disk")
    return _in_coup(state) if state.coup.cards else _between_coups(state)


def announcement(ending: Result | Void) -> Prompt:
    if isinstance(ending, Void):
        return Prompt("say.void", "why.void")
    low, high = sorted((ending.player_total, ending.banker_total))
    args: dict[str, str | int] = {"high": high, "low": low}
    why = "why.natural" if ending.natural else None
    if ending.winner == "tie":
        return Prompt("say.tie", why, args)
    return Prompt("say.wins", why, args | {"hand": ending.winner})


def _in_coup(state: State) -> Prompt:
    coup = state.coup
    to_turn = hand_to_turn(state)
    found = fault(state)
    # Nobody can key in a card that is still face down.
    if found and not (to_turn and found.reason == "unreadable-card"):
        args = {"slot": found.slot} if found.slot else NOTHING
        return Prompt(f"say.{found.reason}", f"why.{found.reason}", args, found.slot)
    if coup.doubts and not found:
        doubt = coup.doubts[0]
        return Prompt("say.check", f"doubt.{doubt.reason}", slot=doubt.slot)
    if state.errors:
        return _scanner_error(state)
    if to_turn:
        return Prompt("say.turn", None, {"hand": to_turn})
    if hands := complete_hands(coup):
        return _complete(state, hands)
    if slot := wanted_slot(coup):
        return _card_to(slot, known_hands(coup))
    if any(dealt.sighted == "down" and not dealt.value for dealt in coup.cards.values()):
        return Prompt("say.turn-cards")
    if "banker_3" in coup.cards:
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


def _complete(state: State, hands: Hands) -> Prompt:
    result = result_of(*hands)
    outcome = announcement(result)
    if awaited(state) == "person":
        return Prompt("say.confirm", outcome.say, outcome.args)
    if result.natural:
        return Prompt("why.natural", "why.verdict", outcome.args)
    player, banker = hands
    args = {"player": result.player_total, "banker": result.banker_total}
    if len(banker) == 3:
        return Prompt("say.no-more-cards", "why.verdict")
    why = "why.both-stand" if len(player) == 2 else "why.banker-stands"
    return Prompt("say.no-more-cards", why, args)


def _scanner_error(state: State) -> Prompt:
    code = state.errors[0]
    return Prompt("say.clear-error", f"error.{code if 1 <= code <= 7 else 'other'}", {"code": code})


def _between_coups(state: State) -> Prompt:
    shoe, coup = state.shoe, state.coup
    if state.errors:
        return _scanner_error(state)
    if state.extras and state.rules.scanner != "shoe":
        return Prompt("say.discard", "why.extra-card")
    if state.showing_result and state.last and state.last.ending:
        return announcement(state.last.ending)
    if shoe.ended:
        return Prompt("say.shuffle", "why.shoe-ended")
    if shoe.burning:
        return _burn(state)
    if state.paused:
        return Prompt("say.paused")
    if coup.betting == "open":
        last = "why.last-coup" if coup.number == shoe.last_coup else None
        return Prompt("say.place-bets", last or (None if state.timer else "why.no-timer"))
    waiting_on = delay(state)
    if waiting_on == "blind" or (waiting_on and coup.betting == "due"):
        return Prompt(f"say.{waiting_on}", f"why.{waiting_on}")
    why = bar(state) or ("was-blind" if coup.closed_by == "blind" else "no-more-bets")
    if state.kept:
        return Prompt("say.kept-card", f"why.{why}", slot="banker_1")
    return Prompt("say.card-to", f"why.{why}", {"hand": "player"}, "player_1")


def _burn(state: State) -> Prompt:
    shoe = state.shoe
    if shoe.burn_left:
        return Prompt("say.burn", "why.burn", {"count": shoe.burn_left})
    if shoe.burnt:
        return Prompt("say.finish-burn", "why.burn-unread")
    return Prompt("say.show-burn-card", "why.burn")
