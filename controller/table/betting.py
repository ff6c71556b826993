"""The betting window."""

from typing import Literal

from controller.table.entries import timestamp
from controller.table.facts import BettingClosed, BettingOpened
from controller.table.state import State
from controller.table.turn import Turn

Bar = Literal[
    "disk",
    "paused",
    "shoe-ended",
    "burn",
    "pre-game",
    "suspect-shoe",
    "kept-card",
    "no-more-bets",
    "studio",
]
Delay = Literal["result", "blind", "felt", "scanner-error", "scanner-behind"]


def bar(state: State) -> Bar | None:
    """Why the coming coup can take no bets, whatever the dealer says."""
    shoe = state.shoe
    if not state.sight.disk_ok:
        return "disk"
    if shoe.ended:
        return "shoe-ended"
    if shoe.burning:
        return "burn"
    if state.paused:
        return "paused"
    if not state.sight.studio_ok:
        return "studio"
    if shoe.suspect:
        return "suspect-shoe"
    if state.rules.pre_game and not shoe.dealt:
        return "pre-game"
    # A shoe keeps an extra card unless it says otherwise; at a reader it is the other way about.
    coming = state.extras if state.rules.scanner == "shoe" else ()
    if any(extra and extra.seen for extra in (*coming, state.kept)):
        return "kept-card"
    return "no-more-bets" if state.coup.committed else None


def delay(state: State) -> Delay | None:
    """Why betting is not opening by itself. The dealer's word overrides these."""
    sight = state.sight
    if state.showing_result:
        return "result"
    if sight.blind_since_ms is not None:
        return "blind"
    if not sight.link_up:
        return "felt" if sight.camera_ok and sight.felt_stale else None
    if state.errors:
        return "scanner-error"
    return "scanner-behind" if state.dealing_a_void_coup else None


def open_betting(turn: Turn) -> None:
    length_ms = turn.state.rules.betting_ms
    if length_ms:
        turn.emit(BettingOpened(length_ms / 1000, timestamp(turn.now.wall_ms + length_ms)))
    else:
        turn.emit(BettingOpened(None, None))


def close_betting(turn: Turn, reason: str) -> None:
    """Close the window if it is open."""
    if turn.state.coup.betting == "open":
        turn.emit(BettingClosed(reason))


def forgo_betting(turn: Turn, reason: str) -> None:
    """Close the window, and keep it from opening by itself if it has yet to."""
    if turn.state.coup.betting != "closed":
        turn.emit(BettingClosed(reason))
