"""Going blind, and seeing again: restarts, lost links, a failing disk, a lost journal tail."""

from dataclasses import replace

from controller.table.betting import close_betting, forgo_betting
from controller.table.facts import (
    Configured,
    Irregularity,
    ShoeStarted,
    Sight,
    SightChanged,
)
from controller.table.inputs import Booted, TailLost
from controller.table.plain_reader import camera_leads
from controller.table.rules import SAFE_BLIND_MS
from controller.table.shoe import carried, start_shoe
from controller.table.state import State
from controller.table.turn import Turn

# A record kept elsewhere can lag the numbers that were really sent.
SEQ_MARGIN = 10_000
LEDGER_MARGIN = 1_000_000
GLIMPSE_MS = 2000


def boot(turn: Turn, booted: Booted) -> None:
    rules, state = booted.rules, turn.state
    blind_ms = SAFE_BLIND_MS + 1 if booted.blind_ms is None else booted.blind_ms
    keypad_only = rules.scanner == "none" and not rules.camera
    sight = Sight(
        felt_stale=state.sight.felt_stale,
        blind_since_ms=None if keypad_only else turn.now.steady_ms - blind_ms,
    )
    turn.emit(Configured(rules, booted.procedure, booted.table, booted.run))
    turn.emit(SightChanged(sight))
    if state.shoe.number:
        go_blind(turn)
    else:
        burning = rules.scanner == "reader" and rules.burn != "none"
        start_shoe(turn, burning=burning, whole=rules.scanner == "reader")


def go_blind(turn: Turn) -> None:
    state = turn.state
    untouched = state.coup.betting == "due" and (state.shoe.burning or state.shoe.ended)
    if not (untouched or state.paused):
        forgo_betting(turn, "blind")


def witnesses_changed(turn: Turn, *, link_up: bool, camera_ok: bool) -> None:
    state = turn.state
    old = state.sight
    if (link_up, camera_ok) == (old.link_up, old.camera_ok):
        return
    now_ms, spell = turn.now.steady_ms, old.last_blind_ms
    since_ms = None
    if not (link_up or camera_ok):
        since_ms = last_sighted(state, now_ms)
    elif old.blind_since_ms is not None:
        at_stake = state.coup.cards or state.slips.terminals
        may_drift = state.rules.scanner == "reader" and state.has_dealt
        spell = (old.blind_since_ms, now_ms) if at_stake or may_drift else None
    sight = replace(
        old, link_up=link_up, camera_ok=camera_ok, blind_since_ms=since_ms, last_blind_ms=spell
    )
    if camera_ok and not old.camera_ok and state.rules.scanner != "none" and not state.coup.cards:
        # Any cards that it finds came out unseen, and the scanner must answer for them.
        sight = replace(sight, felt_stale=True)
    turn.emit(SightChanged(sight))
    if since_ms is not None:
        go_blind(turn)
        if state.coup.cards and ("blind", None) not in state.coup.reported:
            turn.report("blind", "the table lost sight of the cards in mid-coup")
    elif old.blind_since_ms is not None:
        _see_again(turn, now_ms - old.blind_since_ms)
    elif not (link_up or turn.state.watching):
        close_betting(turn, "blind")
    elif not camera_ok and state.rules.scanner == "reader" and camera_leads(state):
        turn.hold("blind", "the camera failed while it stood in for the reader")


def last_sighted(state: State, now_ms: int) -> int:
    """A link that opens, says nothing and soon drops never gave the table its sight back."""
    if state.sight.last_blind_ms is None:
        return now_ms
    began_ms, ended_ms = state.sight.last_blind_ms
    heard = any(
        coup and coup.heard_ms is not None and coup.heard_ms >= ended_ms
        for coup in (state.coup, state.last)
    )
    return now_ms if heard or now_ms - ended_ms >= GLIMPSE_MS else began_ms


def _see_again(turn: Turn, blind_ms: int) -> None:
    state = turn.state
    if state.has_dealt and not state.showing_result and state.coup.betting == "due":
        go_blind(turn)  # the last coup was keyed in, and this one may have begun since
    plain = state.rules.scanner == "reader" and not state.watching
    mid_burn = plain and state.shoe.burning and state.shoe.burnt
    # A coup may have begun unseen, and a plain reader would then place every later card wrongly.
    long_deaf = blind_ms > SAFE_BLIND_MS or not state.sight.link_up
    adrift = plain and long_deaf and state.has_dealt
    if not (state.coup.cards or state.slips.terminals or mid_burn or adrift) or state.coup.final:
        return
    if blind_ms > SAFE_BLIND_MS:
        turn.hold("blind", "the table was blind for long enough to miss a whole coup")
    elif plain:
        turn.hold("blind", "the table was blind, and a plain reader cannot show what was missed")
    if turn.state.coup.doubts and turn.state.coup.betting == "due":
        forgo_betting(turn, "blind")


def disk_changed(turn: Turn, ok: bool) -> None:
    turn.emit(SightChanged(replace(turn.state.sight, disk_ok=ok)))
    if not ok:
        close_betting(turn, "disk")


def studio_changed(turn: Turn, ok: bool) -> None:
    turn.emit(SightChanged(replace(turn.state.sight, studio_ok=ok)))
    if not ok:
        close_betting(turn, "studio")


def lose_tail(turn: Turn, lost: TailLost) -> None:
    """Jump past every number that may have been used: `seq`, ledger line and shoe.

    The coup on the table is not voided, since its result may be among what was lost.
    """
    state = turn.state
    number = max(state.shoe.number, lost.shoe) + 1
    carry = replace(
        carried(state, number, whole=False),
        sight=replace(state.sight, felt_stale=True),  # those cards may have had their result
        seq=max(state.seq, lost.seq) + SEQ_MARGIN,
        ledger=max(state.ledger, lost.ledger) + LEDGER_MARGIN,
    )
    turn.emit(carry, 1, number)
    detail = (
        f"the journal had reached seq {lost.seq}, and has lost its tail; shoe {state.shoe.number} "
        f"is cut off at coup {state.coup.number}, and numbers jump so that none is used twice"
    )
    turn.emit(Irregularity("journal-tail-lost", detail, unsent=lost.unsent))
    turn.emit(ShoeStarted(state.rules.decks, state.shoe.burning and not state.shoe.burnt))
    if state.coup.betting == "closed":
        forgo_betting(turn, "blind")
    if state.rules.scanner == "reader" and lost.sound_record:
        turn.hold("blind", "the reader's place in the coup was lost with the journal's tail")
