"""Each table on the broker, as a page needs it."""

import logging
import time
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from controller.game.roads import LeadingTie, roads_view
from controller.mqtt.messages import State
from controller.terminal.client import Terminal
from controller.terminal.updates import Changed, Linked, Update

Json = dict[str, Any]


class TableViews:
    def __init__(self, terminal: Terminal, expected: Sequence[str] = ()) -> None:
        """The `expected` tables are shown even if they are never heard from."""
        self._terminal, self._expected = terminal, expected
        self._closes: dict[str, tuple[str | None, float | None]] = {}  # then, by the steady clock

    def take(self, update: Update) -> None:
        """Give it each of the terminal's updates, as it comes."""
        if isinstance(update, Linked) and not update.up:
            logging.getLogger(__name__).warning("%s", update.trouble)
        elif isinstance(update, Changed):
            closes_at = update.state.closes_at
            if closes_at != self._closes.get(update.table, (None, None))[0]:
                self._closes[update.table] = (closes_at, _closing(update))

    def names(self) -> set[str]:
        return {*self._expected, *self._terminal.states, *self._terminal.online}

    def link(self) -> Json:
        return {"linked": self._terminal.linked.up, "trouble": self._terminal.linked.trouble}

    def table(self, name: str) -> Json:
        state, closes = self._terminal.states.get(name), self._closes.get(name, (None, None))[1]
        return {
            "online": self._terminal.online.get(name, False),
            "state": state and state.model_dump(mode="json"),
            "roads": _roads(state) if state else roads_view([]),
            "seconds_left": closes and max(0, closes - time.monotonic()),
            "seconds": state and _window_seconds(state),
        }


def _roads(state: State) -> Json:
    leading_tie: LeadingTie = "column" if state.leading_tie == "column" else "mark"
    return roads_view([vars(outcome) for outcome in state.outcomes], leading_tie)


def _seconds(timestamp: str | None) -> float | None:
    try:
        return datetime.fromisoformat(timestamp or "").timestamp()
    except (ValueError, OverflowError):
        return None


def _window_seconds(state: State) -> float | None:
    closes, opened = _seconds(state.closes_at), _seconds(state.event_time)
    return closes and opened and closes - opened


def _closing(changed: Changed) -> float | None:
    """The table's clock may be wrong, so ours is compared with it only for an old state."""
    closes, left = _seconds(changed.state.closes_at), _window_seconds(changed.state)
    if closes is None or left is None:
        return None
    return time.monotonic() + (min(left, closes - time.time()) if changed.retained else left)
