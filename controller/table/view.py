"""What may be shown of the state. Nothing else reaches a topic or a page."""

from typing import Any

from controller.game.cards import total
from controller.game.tableau import SLOTS
from controller.table.doubts import BROKEN
from controller.table.facts import Result
from controller.table.findings import standing
from controller.table.offers import offered, why_supervisor
from controller.table.places import Place
from controller.table.prompts import KEY_IN, Prompt, announcement, key_slot, prompt
from controller.table.state import Coup, Slips, State, changed


def public_view(state: State) -> dict[str, Any]:
    shoe, coup, last = state.shoe, state.coup_on_show, state.last
    return {
        "v": 1,
        "seq": state.seq,
        "shoe": shoe.number,
        "coup": coup.number,
        **({"table": state.table, "round": coup.round} if coup.round else {}),
        "phase": phase(state),
        **_hands(coup),
        "closes_at": state.timer and state.timer.closes_at,
        "prompt": _prompt(prompt(state)),
        "last": _finished(last) if last else None,
        "outcomes": [_outcome(number, result) for number, result in shoe.outcomes],
        "last_coup": shoe.last_coup,
        "dealer": state.dealer,
        "flagged": len(state.flags),
        "suspect": shoe.suspect,
        "limits": state.rules.limits,
        "pays": state.rules.pays,
        "last_coups": state.rules.last_coups,
    }


def console_view(state: State) -> dict[str, Any]:
    """What the dealer's console needs besides."""
    actions = offered(state)
    grave = {name: why for name in actions if (why := why_supervisor(state, name))}
    return {
        "version": state.version,
        "actions": actions,
        "main_action": next((name for name in prompt(state).gold if name in actions), None),
        "supervisor_actions": list(grave),
        "supervisor_reasons": grave,
        "key_slot": key_slot(state),
        "picker": _picker(state) if "key-card" in actions else None,
        "bets_stand": state.coup_on_show.took_bets,
        "troubles": [
            {"reason": cause.reason, "slot": doubt.slot, "detail": doubt.detail or cause.what}
            for doubt in standing(state)
            if (cause := doubt.cause).reason
        ],
        "readings": {
            slot: _readings(place, state.concealing)
            for slot, place in state.coup.cards.items()
            if place.face == "up" or (place.disputed and place.public)
        },
        "picture": state.coup.picture,
        "flags": [vars(flag) for flag in state.flags],
        "scanner": state.rules.scanner,
        "betting_seconds": state.rules.betting_ms / 1000,
    }


def outline(state: State) -> object:
    """Changes whenever either view may have. One more slip changes neither."""
    return changed(state, slips=Slips(), ledger=bool(state.slips.terminals), swipe=None)


def phase(state: State) -> str:
    """As published: `waiting` and `closed` are not told apart, and a failing disk shows."""
    coup = state.coup
    if not state.sight.disk_ok or coup.raised(BROKEN) or (coup.cards and state.scanner.errors):
        return "held"
    if coup.cards or state.phase in ("burning", "betting", "result"):
        return state.phase
    expected = state.phase != "waiting" and coup.closed_by in ("timer", "dealer", "card")
    return "dealing" if expected else "idle"


def gauges(state: State) -> dict[str, Any]:
    """What an alert needs."""
    return {"phase": phase(state), "flagged": len(state.flags), "suspect": state.shoe.suspect}


def _picker(state: State) -> dict[str, Any]:
    """What a keyed card would do, and whether the dealer is being asked for one."""
    slot = key_slot(state)
    by_hand = not (state.sight.link_up or state.sight.camera_ok or state.timer)
    return {
        "action": "replace-card"
        if slot and state.coup.cards.get(slot, Place()).public
        else "key-card",
        "slot": None if state.phase == "burning" and not state.rules.kind.runs_the_shoe else slot,
        "open": by_hand or prompt(state).say in KEY_IN,
    }


def _readings(place: Place, concealing: bool) -> dict[str, Any]:
    """Of a card that lies face up, so they are no secret, unless the scanner is out of step."""
    return {
        "scanner": None if concealing and place.scanned != place.public else place.scanned,
        "camera": place.word("look"),
        "dealer": place.word("key"),
        "guesses": place.readings["look"].guesses if place.face else (),
    }


def _prompt(given: Prompt) -> dict[str, Any]:
    return {"say": given.say, "why": given.why, "args": dict(given.args), "slot": given.slot}


def _hands(coup: Coup) -> dict[str, Any]:
    """A card that is down but not public is null, and so is its hand's total."""
    shown: dict[str, Any] = {}
    for hand, slots in (("player", SLOTS[0::2]), ("banker", SLOTS[1::2])):
        cards = [coup.cards[slot].public if slot in coup.cards else None for slot in slots]
        cards = cards[: max((at + 1 for at in range(3) if slots[at] in coup.cards), default=0)]
        if isinstance(coup.ending, Result):
            cards = list(getattr(coup.ending, hand))
        known = [card for card in cards if card]
        shown[hand] = cards
        shown[f"{hand}_total"] = total(known) if known and known == cards else None
    return shown


def _finished(coup: Coup) -> dict[str, Any]:
    ending = coup.ending
    return {
        "coup": coup.number,
        "void": not isinstance(ending, Result),
        **(vars(ending) if isinstance(ending, Result) else _hands(coup)),
        "announcement": _prompt(announcement(ending)) if ending else None,
    }


def _outcome(number: int, result: Result) -> dict[str, Any]:
    return {
        "coup": number,
        "winner": result.winner,
        "player_total": result.player_total,
        "banker_total": result.banker_total,
        "player_pair": result.player_pair,
        "banker_pair": result.banker_pair,
        "natural": result.natural,
    }
