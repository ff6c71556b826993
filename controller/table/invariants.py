"""What must hold of every fact, checked in the running table before the fact is kept."""

from typing import Literal

from controller.game.tableau import breach, hands_of
from controller.table.facts import Fact, Result
from controller.table.findings import needs_supervisor, standing
from controller.table.phases import is_legal
from controller.table.state import State

Signer = Literal["dealer", "supervisor"] | None


class Broken(Exception):
    """Its text is published, so it names no card."""


def check(before: State, fact: Fact, after: State, signer: Signer) -> None:
    name, now = fact.mark, after.phase
    if name in ("result", "void"):
        now = "result"  # even if the pause has no length
    if not is_legal(before.phase, name, now) and name not in ("carried", "checkpoint"):
        raise Broken(f"`{name}` cannot lead from {before.phase} to {now}")
    if type(fact) is Result:
        _check_result(before, fact, signer)


def _check_result(state: State, result: Result, signer: Signer) -> None:
    places = state.coup.cards
    known = {slot: one.value for slot, one in places.items() if one.value and not one.disputed}
    if len(known) < len(places) or hands_of(known) != (result.player, result.banker):
        raise Broken("a result's cards are not those on the table")
    if breach(result.player, result.banker):
        raise Broken("a result breaks the tableau")
    for doubt in standing(state):
        allowed = signer == "supervisor" or (signer and not needs_supervisor(state, doubt))
        if not allowed or doubt.cause.holds == "cards":
            raise Broken(f"a result was given while `{doubt.name}` stood")
