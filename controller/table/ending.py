"""How a coup ends: in one result or one void, and only when nothing is in doubt."""

from itertools import pairwise
from typing import Literal

from controller.table.checks import complete_hands, fault, result_of, verdict_mismatch
from controller.table.facts import (
    CardDealt,
    CardTurned,
    Irregularity,
    Marked,
    Reason,
    Result,
    Void,
)
from controller.table.state import State
from controller.table.turn import Turn
from controller.table.wagers import settlements, standing


def review(turn: Turn) -> None:
    """Make public what may be, check the cards, and give the result if it is due."""
    announce(turn)
    found = fault(turn.state)
    if found:
        if (found.reason, found.slot) not in turn.state.coup.reported:
            turn.hold(found.reason, found.detail, found.slot)
        return
    coup = turn.state.coup
    hands = complete_hands(coup)
    if hands is None:
        return
    result = result_of(*hands)
    if coup.verdict and (mismatch := verdict_mismatch(coup.verdict, result)):
        turn.hold("verdict-mismatch", mismatch)
    match awaited(turn.state):
        case None:
            end_coup(turn, result)
        case "camera" if turn.state.timer is None:
            turn.emit(Marked("awaiting-camera"))


def announce(turn: Turn) -> None:
    face_up = turn.state.rules.reveal == "as-drawn"
    for slot, dealt in turn.state.coup.cards.items():
        if dealt.public and dealt.public == dealt.scanner and not (dealt.camera or dealt.keyed):
            continue
        card = dealt.value if face_up or dealt.turned else None
        if dealt.disputed and not face_up:
            card = dealt.camera  # the scanner's may be that of a card still face down
        if not dealt.announced:
            turn.emit(CardDealt(slot, card, dealt.source))
        elif card and card != dealt.public:
            turn.emit(CardTurned(slot, card, dealt.source))


def awaited(state: State) -> Literal["person", "verdict", "camera"] | None:
    """Whose word a complete and legal coup still needs."""
    coup, rules, sight = state.coup, state.rules, state.sight
    if coup.doubts or coup.edited:
        return "person"
    cards = coup.cards.values()
    witnessed = all(dealt.camera == dealt.value for dealt in cards)
    if rules.scanner == "shoe" and coup.verdict is None:
        # The camera's word is enough only where the shoe's is plainly not coming.
        if not witnessed:
            return "verdict" if sight.link_up else "person"
        if sight.link_up and not (coup.final or coup.swept):
            if not any(dealt.missed for dealt in cards):
                return "verdict"
            if not coup.waited:
                return "camera"
    elif state.watching and not (coup.waited or all(dealt.sighted == "up" for dealt in cards)):
        return "camera"
    if rules.confirm is None:
        return None if witnessed or rules.scanner == "shoe" else "person"
    return "person" if rules.confirm or _unseen_twin(state) else None


def _unseen_twin(state: State) -> bool:
    """A reader gave the same card twice running, and the camera finds only one."""
    if state.rules.scanner != "reader" or not state.watching:
        return False
    return any(
        one.scanner and one.scanner == other.scanner and bool(one.sighted) != bool(other.sighted)
        for one, other in pairwise(state.coup.cards.values())
    )


def end_coup(turn: Turn, ending: Result | Void) -> None:
    slips, number = standing(turn.state), turn.state.coup.number
    turn.emit(ending)
    result = ending if isinstance(ending, Result) else None
    for settlement in settlements(slips, result, "result" if result else "void"):
        turn.emit(settlement, number)


def abandon(turn: Turn, reason: Reason, detail: str) -> None:
    """The table has moved on from any coup that is still on it."""
    if turn.state.coup.cards and turn.state.timer:
        # A coup that only waits for the camera is sound, and must not be lost.
        turn.emit(Marked("timer-over"))
        review(turn)
    if turn.state.coup.cards:
        turn.emit(Irregularity(reason, detail))
        end_coup(turn, Void(reason))
    if turn.state.trailing:
        turn.emit(Marked("in-step"))


def dispute(turn: Turn, detail: str) -> None:
    """A late witness contradicts the last result. Only a supervisor can correct it."""
    state = turn.state
    if state.last is None:
        return
    place = (state.shoe.number, state.last.number)
    if not any((flag.shoe, flag.coup) == place for flag in state.flags):
        turn.emit(Irregularity("result-disputed", detail), state.last.number)
