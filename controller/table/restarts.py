"""Starting again: after a stop, after another release, or with the journal's tail lost."""

from dataclasses import replace

from controller.table import doubts
from controller.table.betting import forgo_betting
from controller.table.ending import raise_doubt
from controller.table.facts import Irregularity, ShoeStarted
from controller.table.gaps import doubt_keys, gap, go_blind
from controller.table.inputs import Booted, TailLost
from controller.table.notes import Configured, Doubt, Gap, Marked, Sight, Tracking
from controller.table.rules import SAFE_BLIND_MS
from controller.table.shoe import carried, start_shoe
from controller.table.state import Checkpoint
from controller.table.turn import Turn

# A record kept elsewhere can lag the numbers that were really sent.
SEQ_MARGIN = 10_000
LEDGER_MARGIN = 1_000_000


def boot(turn: Turn, booted: Booted) -> None:
    rules, state = booted.rules, turn.state
    # A deal that was under way unseen can end within the quickest takeover.
    unseen = state.sight.blind and booted.blind_ms is None
    taking_over = state.shoe.number and state.procedure != booted.procedure
    if taking_over:
        # Facts pass between procedures, and the doubts that both know. What it awaited does not.
        known = tuple(doubt for doubt in state.coup.doubts if doubt.name in doubts.CAUSES)
        coup = state.coup._replace(doubts=known)
        felt = Sight(felt="occupied" if state.begun else "stale")
        state = state._replace(
            coup=coup, sight=felt, scanner=Tracking(), procedure=booted.procedure
        )
        turn.emit(Checkpoint(state))
    turn.emit(Configured(rules, booted.procedure, booted.table, booted.run))
    blind_ms = SAFE_BLIND_MS + 1 if booted.blind_ms is None else booted.blind_ms
    outage = Gap(turn.now.steady_ms - blind_ms, None) if rules.has_device else None
    turn.emit(Sight(felt=state.sight.felt, gap=outage))
    if not state.shoe.number:
        # The table may be switched on in mid-shoe, unless it has only the count to go by.
        counts = rules.kind.is_counted or not rules.has_device
        start_shoe(turn, burning=counts and rules.burn != "none", whole=rules.kind.is_counted)
        return
    if state.phase == "result":
        turn.emit(Marked("timer-over"))
    go_blind(turn)
    if blind_ms > SAFE_BLIND_MS:
        doubt_keys(turn)
    if (booted.late or unseen) and state.slips.terminals:
        detail = "a spare took over late" if booted.late else "the table was blind when it stopped"
        raise_doubt(turn, doubts.SLIPS_OUTLIVED, detail)
    if taking_over and state.begun:
        raise_doubt(turn, doubts.IMPOSSIBLE_CARD if state.shoe.suspect else doubts.UPGRADED)


def lose_tail(turn: Turn, lost: TailLost) -> None:
    """Jump past every number that may have been used: `seq`, ledger line and shoe.

    The coup on the table is not voided, since its result may be among what was lost.
    """
    state = turn.state
    number = max(state.shoe.number, lost.shoe) + 1
    carry = replace(
        carried(state, number, whole=False),
        sight=replace(state.sight, felt="stale"),  # those cards may have had their result
        seq=max(state.seq, lost.seq) + SEQ_MARGIN,
        ledger=max(state.ledger, lost.ledger) + LEDGER_MARGIN,
    )
    turn.emit(carry, 1, number)
    detail = (
        f"the journal had reached seq {lost.seq}, and has lost its newest records; "
        f"shoe {state.shoe.number} stops at coup {state.coup.number}, "
        "and numbers are skipped so that none is used twice"
    )
    turn.emit(Irregularity("journal-tail-lost", detail, unsent=lost.unsent))
    turn.emit(ShoeStarted(state.rules.decks, state.phase == "burning" and not state.shoe.burnt))
    if state.begun or state.phase == "closed":
        forgo_betting(turn, "blind")
        turn.emit(Doubt(doubts.AFTER_LOST_TAIL.name))  # the irregularity above has said it
    if state.rules.kind.gives_verdict:
        turn.track(behind="checking")  # it may have more to say of the coup that was cut off
    if state.rules.kind.is_counted and lost.sound_record:
        detail = "the reader's place in the coup was lost with the journal's newest records"
        gap(turn, turn.now.steady_ms, doubts.SHORT_GAP, detail)
