"""Gaps: times in which a card could have gone by unseen, or been stamped late.

A restart, a stall, a lost link and a damaged message all come here. Betting closes, nothing is
judged by its time for a moment, and a person checks the coup if a card may be missing.
"""

from typing import Literal

from controller.table import doubts
from controller.table.betting import close_betting, forgo_betting
from controller.table.doubts import Cause
from controller.table.ending import raise_doubt
from controller.table.notes import Gap
from controller.table.rules import SAFE_BLIND_MS
from controller.table.state import State
from controller.table.turn import Turn

SETTLE_MS = 1000  # what was kept waiting arrives within this time
GLIMPSE_MS = 2000
CAMERA_LAG_MS = 5000  # from a draw until the camera reports the card, or is found to have failed


def timely(turn: Turn) -> bool:
    """Whether this input's time can be trusted."""
    gap = turn.state.sight.gap
    return gap is None or gap.until_ms is None or turn.now.steady_ms - gap.until_ms >= SETTLE_MS


def gap_since_last_card(state: State) -> bool:
    gap, heard_ms = state.sight.gap, state.last and state.last.heard_ms
    return bool(gap and gap.until_ms and heard_ms and gap.until_ms >= heard_ms)


def last_sighted(state: State, now_ms: int) -> int:
    """A link that opens, says nothing and soon drops never gave the table its sight back."""
    gap = state.sight.gap
    if gap is None:
        return now_ms
    if gap.until_ms is None:
        return gap.since_ms
    heard = [
        coup.heard_ms for coup in (state.coup, state.last) if coup and coup.heard_ms is not None
    ]
    ended = now_ms - gap.until_ms >= GLIMPSE_MS or any(at >= gap.until_ms for at in heard)
    return now_ms if ended else gap.since_ms


def gap(turn: Turn, since_ms: int, hides: Cause | None = None, detail: str = "") -> None:
    """A gap has just ended. `hides` is the doubt to raise if it may hide a card."""
    state = turn.state
    if not state.sight.blind:
        since_ms = min(since_ms, last_sighted(state, turn.now.steady_ms))
        turn.sight(gap=Gap(since_ms, turn.now.steady_ms))
    close_betting(turn, str(hides.reason) if hides else "blind")
    if hides:
        turn.track(adrift=True)
        raise_doubt(turn, hides, detail)


def go_blind(turn: Turn) -> None:
    state = turn.state
    if not (state.paused or state.shoe.ended):
        forgo_betting(turn, "blind")


def doubt_keys(turn: Turn) -> None:
    """Play may have gone on without this machine, and no device is there to show it."""
    state = turn.state
    keys_only = state.sight.blind or not state.rules.has_device
    if keys_only and not state.coup.finished and (state.coup.cards or state.slips.terminals):
        raise_doubt(turn, doubts.LONG_GAP)


def store_changed(turn: Turn, store: Literal["disk", "studio"], *, ok: bool) -> None:
    turn.sight(**{f"{store}_ok": ok})
    if not ok:
        close_betting(turn, store)
        return
    if turn.state.phase == "waiting" and not turn.state.rules.has_device:
        go_blind(turn)  # cards may be out that have yet to be keyed
    if store == "disk":
        gap(turn, turn.now.steady_ms)  # the dealer sees only now what was kept back
    else:
        doubt_keys(turn)


def devices_changed(turn: Turn, link: str, camera_ok: bool) -> None:
    state, now_ms = turn.state, turn.now.steady_ms
    old, stood_in = state.sight, _camera_stands_in(state, now_ms)
    if (link, camera_ok) == (old.link, old.camera_ok):
        return
    # Any cards that a returning camera finds came out unseen, and the scanner must answer for them.
    reported = any(place.readings.keys() != {"key"} for place in state.coup.cards.values())
    unseen = camera_ok and not old.camera_ok and state.rules.kind.fitted and not reported
    blind, back = link != "up" and not camera_ok, link == "up" and not old.link_up
    outage, since_ms = old.gap, last_sighted(state, now_ms)
    if blind:
        outage = Gap(since_ms, None)
    elif old.blind or back:
        # Bytes that did not decode may have been cards, even at a table that has dealt none.
        in_use = state.has_dealt or state.coup.closed_by
        at_stake = in_use or old.link not in ("up", "down")
        outage = Gap(since_ms, now_ms) if at_stake else None
    turn.sight(link=link, camera_ok=camera_ok, felt="stale" if unseen else old.felt, gap=outage)

    if blind:
        go_blind(turn)
        if state.coup.cards and not state.coup.raised(doubts.BLIND):
            raise_doubt(turn, doubts.BLIND)
    elif old.blind and outage:
        _see_again(turn, since_ms)
    elif link != "up" and not turn.state.watching:
        close_betting(turn, "blind")
    elif stood_in and not camera_ok:
        gap(turn, now_ms, doubts.SHORT_GAP, "the camera failed while it stood in for the reader")
    elif back and outage and _cards_due(state) and not state.watching:
        _see_again(turn, since_ms)  # the camera works, but cannot tell new cards from old
    if back:
        # An error may have been cleared on the scanner, unheard.
        turn.track(errors=(), adrift=_cards_due(turn.state) or turn.state.scanner.adrift)


def _cards_due(state: State) -> bool:
    return state.phase in ("closed", "dealing", "held")


def _camera_stands_in(state: State, now_ms: int) -> bool:
    """A reader may have missed a card that the camera has yet to report."""
    gap = state.sight.gap
    lately = bool(gap and gap.until_ms and now_ms - gap.until_ms < CAMERA_LAG_MS)
    counting = state.rules.kind.is_counted and not state.shoe.ended
    return camera_leads(state) or (lately and counting and state.sight.camera_ok)


def _see_again(turn: Turn, since_ms: int) -> None:
    state, length_ms = turn.state, turn.now.steady_ms - since_ms
    if state.phase == "waiting":
        go_blind(turn)  # the last coup was keyed in, and this one may have begun since
    kind = state.rules.kind
    # One card that was missed between coups would put every later card in the wrong place.
    miscounts = kind.is_counted and not state.watching and not state.shoe.ended
    if state.coup.finished or not (state.coup.cards or state.slips.terminals or miscounts):
        return
    if length_ms > SAFE_BLIND_MS and (state.coup.cards or state.slips.terminals):
        gap(turn, since_ms, doubts.LONG_GAP)
    elif length_ms > kind.recovers_ms and not state.watching:
        gap(turn, since_ms, doubts.SHORT_GAP)


def camera_leads(state: State) -> bool:
    """A reader that has missed a card can no longer tell which card it is reading."""
    cards = state.coup.cards.values()
    if not (state.watching and cards and state.rules.kind.is_counted):
        return False
    return not state.listening or any(place.missed for place in cards)


def doubt_stale_start(turn: Turn) -> None:
    """A link that comes back may bring what it had kept, of coups that ended without it."""
    last = turn.state.last
    if last and not timely(turn):
        unheard = any("draw" not in place.readings for place in last.cards.values())
        if unheard or last.raised(doubts.STALE):
            raise_doubt(turn, doubts.STALE)
