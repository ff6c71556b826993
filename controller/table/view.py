"""What may be shown of the state. Nothing else reaches a topic or a page."""

from typing import Any

from controller.game.cards import total
from controller.game.tableau import SLOTS
from controller.table.checks import Fault, fault
from controller.table.facts import Irregularity, Result
from controller.table.offers import needs_supervisor, offered, slot_to_key
from controller.table.prompts import Prompt, announcement, phase, prompt
from controller.table.state import Coup, State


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
        "closes_at": state.coup.closes_at,
        "prompt": _prompt(prompt(state)),
        "last": _finished(last) if last else None,
        "outcomes": [_outcome(number, result) for number, result in shoe.outcomes],
        "last_coup": shoe.last_coup,
        "dealer": state.dealer,
        "limits": state.rules.limits,
        "pays": state.rules.pays,
        "last_coups": state.rules.last_coups,
    }


def console_view(state: State) -> dict[str, Any]:
    """What the dealer's console needs besides."""
    coup, actions, found = state.coup, offered(state), fault(state)
    troubles: list[Fault | Irregularity] = [found, *coup.doubts] if found else [*coup.doubts]
    details = {trouble.detail: trouble for trouble in troubles}
    return {
        "version": state.version,
        "actions": actions,
        "supervisor_actions": [name for name in actions if needs_supervisor(state, name)],
        "key_slot": slot_to_key(state),
        "troubles": [
            {"reason": trouble.reason, "slot": trouble.slot, "detail": detail}
            for detail, trouble in details.items()
        ],
        # The camera reads only cards that lie face up, so these are no secret.
        "readings": {
            slot: {
                "scanner": None if dealt.disputed and state.concealing else dealt.scanner,
                "camera": dealt.camera,
                "guesses": dealt.guesses,
            }
            for slot, dealt in coup.cards.items()
            if dealt.sighted == "up"
        },
        "picture": coup.picture,
        "flags": [vars(flag) for flag in state.flags],
        "scanner": state.rules.scanner,
        "betting_seconds": state.rules.betting_ms / 1000,
    }


def gauges(state: State) -> dict[str, Any]:
    """What an alert needs."""
    return {
        "phase": phase(state),
        "flagged": len(state.flags),
        "suspect": state.shoe.suspect,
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
