"""The betting window."""

from controller.table.doubts import BROKEN
from controller.table.entries import timestamp
from controller.table.facts import BettingClosed, BettingOpened
from controller.table.state import State
from controller.table.turn import Turn


def bar(state: State) -> str | None:
    """Why the coming coup can take no bets, whatever the dealer says."""
    shoe, rules = state.shoe, state.rules
    # A scanner with its own buttons keeps an extra card unless it says otherwise.
    coming = [state.kept, *state.extras] if rules.kind.runs_the_shoe else [state.kept]
    bars = {
        "disk": not state.sight.disk_ok,
        "shoe-ended": shoe.ended,
        "burn": state.phase == "burning",
        "paused": state.paused,
        "studio": not state.sight.studio_ok,
        "suspect-shoe": shoe.suspect,
        "pre-game": rules.pre_game and not shoe.dealt,
        "kept-card": any(extra.seen for extra in coming if extra),
        "no-more-bets": state.begun or (state.coup.doubts and state.coup.raised(BROKEN)),
    }
    return next(filter(bars.get, bars), None)


def delay(state: State) -> str | None:
    """Why betting is not opening by itself. The dealer's word overrides these."""
    if state.sight.blind:
        return "blind"
    if not state.sight.link_up:
        return "felt" if state.sight.camera_ok and not state.watching else None
    if state.scanner.errors:
        return "scanner-error"
    return "scanner-behind" if state.scanner.behind == "astray" else None


def open_betting(turn: Turn) -> None:
    turn.track(adrift=False)
    if length_ms := turn.state.rules.betting_ms:
        turn.emit(BettingOpened(length_ms / 1000, timestamp(turn.now.wall_ms + length_ms)))
    else:
        turn.emit(BettingOpened(None, None))


def close_betting(turn: Turn, reason: str) -> None:
    """Close the window if it is open."""
    if turn.state.phase == "betting":
        turn.emit(BettingClosed(reason))


def forgo_betting(turn: Turn, reason: str) -> None:
    """Close the window, and keep it from opening by itself if it has yet to."""
    if turn.state.phase in ("betting", "waiting", "result"):
        turn.emit(BettingClosed(reason))
