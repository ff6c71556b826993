"""A supervisor restates a finished coup."""

from controller.game.cards import DECK
from controller.game.tableau import breach
from controller.table.facts import Correction, Declined
from controller.table.hands import result_of
from controller.table.inputs import Correct
from controller.table.turn import Turn
from controller.table.wagers import settlements


def correct(turn: Turn, correction: Correct) -> None:
    past, hands = correction.past, (correction.player, correction.banker)
    place = (correction.coup, correction.shoe)
    flagged = any((flag.coup, flag.shoe) == place for flag in turn.state.flags)
    if not correction.supervisor:
        turn.emit(Declined("supervisor", "a correction needs a supervisor"))
    elif past is None and correction.cut_off:
        turn.emit(Declined("invalid", "that coup was lost from the journal; see `tableside slips`"))
    elif past is None:
        turn.emit(Declined("invalid", "the journal has no such finished coup"))
    elif correction.revision not in (None, past.corrections + 1):
        turn.emit(Declined("stale", "that coup has been corrected since"))
    elif past.hands == hands and not (flagged or past.tail_lost_since):
        turn.emit(Declined("invalid", "that would change nothing"))
    elif problem := _unsound(correction):
        turn.emit(Declined("invalid", problem))
    else:
        result = result_of(*hands) if any(hands) else None
        # Revisions may have gone with a lost tail, but none was as high as `seq` is now.
        revision = (turn.state.seq if past.tail_lost_since else past.corrections) + 1
        restated = vars(result) if result else {}
        turn.emit(
            Correction(past.seq, revision, correction.why, not result, **restated),
            *place,
            past.round,
        )
        for settlement in settlements(past.slips, result, "correction", revision):
            turn.emit(settlement, *place, past.round)


def _unsound(correction: Correct) -> str | None:
    player, banker = correction.player, correction.banker
    if not correction.why.strip():
        return "a correction needs a reason"
    if not player and not banker:
        return None
    if max(len(player), len(banker)) > 3 or not all(card in DECK for card in player + banker):
        return "each hand is two or three cards, named by rank and suit"
    broken = breach(player, banker)
    return f"those hands break the rules: {broken.rule}" if broken else None
