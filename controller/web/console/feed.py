"""The latest view of the table, handed from its thread to the pages.

Only the latest is kept, so a page that falls behind skips ahead and costs nothing more.
"""

import asyncio
import json
import time
from collections.abc import AsyncGenerator, Callable, Mapping
from typing import Any, NamedTuple

from controller.config import Settings
from controller.config.display import DisplaySettings
from controller.devices.scanner.codes import load_codes
from controller.game.roads import roads_view
from firmware_protocol.lines import CUT, STUDIO_CODES
from firmware_protocol.names import CARD_NAMES

SILENT_SECONDS = 3  # without a beat for this long, the table's thread is taken to be stuck


class Shown(NamedTuple):
    public: Mapping[str, Any]
    console: Mapping[str, Any]
    closes: float | None = None  # when betting does, by the steady clock


class Feed:
    def __init__(self, settings: Settings, soon: Callable[[Callable[[], None]], None]) -> None:
        """`soon` runs a function on the server's thread."""
        self.shown = Shown({}, {})
        self.display = settings.display
        self.on_reconfigure: Callable[[], None] = lambda: None
        self.on_damage: Callable[[str], None] = lambda _: None  # that a page met in the journal
        self._table, self._scanning, self._soon = settings.table.id, _scanning(settings), soon
        self._beat_at = time.monotonic()
        self._pages: set[asyncio.Event] = set()
        self._roads: tuple[object, dict[str, Any]] = (None, {})

    def show(self, public: Mapping[str, Any], console: Mapping[str, Any]) -> None:
        closes = self.shown.closes
        if public["closes_at"] != self.shown.public.get("closes_at"):
            closes = time.monotonic() + console["betting_seconds"] if public["closes_at"] else None
        self.shown = Shown(public, console, closes)
        self.beat()

    def reconfigure(self, display: DisplaySettings) -> None:
        self.display = display
        self._soon(self.on_reconfigure)
        self._soon(self._wake)

    def beat(self) -> None:
        self._beat_at = time.monotonic()
        if self._pages:
            self._soon(self._wake)

    def _wake(self) -> None:
        for page in self._pages:
            page.set()

    @property
    def alive(self) -> bool:
        return time.monotonic() - self._beat_at < SILENT_SECONDS

    async def messages(self, release: int) -> AsyncGenerator[str]:
        """For one page: what has changed since its last message, or `{}` for a beat alone."""
        woken = asyncio.Event()
        self._pages.add(woken)
        news: dict[str, Any] = {}
        sent = sent_roads = sent_display = None
        try:
            if not self.alive:
                await woken.wait()
            while True:
                woken.clear()
                shown, display = self.shown, self.display
                if display is not sent_display:
                    news["setup"] = self._setup(display) | {"release": release}
                    sent_display, sent = display, None
                if shown is not sent:
                    news["state"], sent = state_of(shown), shown
                    if (roads := self._roads_of(shown)) is not sent_roads:
                        news["roads"] = sent_roads = roads
                yield json.dumps(news, separators=(",", ":"))
                news = {}
                await woken.wait()
        finally:
            self._pages.remove(woken)

    def _roads_of(self, shown: Shown) -> dict[str, Any]:
        drawn_from = (shown.public["outcomes"], self.display.leading_tie)
        if drawn_from != self._roads[0]:
            self._roads = (drawn_from, roads_view(*drawn_from))
        return self._roads[1]

    def _setup(self, display: DisplaySettings) -> dict[str, Any]:
        """What the pages need of the settings."""
        shown = {"language", "read_only", "speech", "currency", "decimals", "overlay_delay_seconds"}
        return {
            **display.model_dump(include=shown),
            **self._scanning,
            "title": display.title or self._table,
            "staff": [{"name": member.name, "role": member.role} for member in display.staff],
        }


def state_of(shown: Shown) -> dict[str, Any]:
    left = None if shown.closes is None else round(max(shown.closes - time.monotonic(), 0), 3)
    return {**shown.public, "seconds_left": left, "console": shown.console}


def _scanning(settings: Settings) -> dict[str, Any]:
    """For a barcode reader that types into the console."""
    scanner = settings.scanner
    codes = load_codes(scanner.codes) if scanner.codes else CARD_NAMES | STUDIO_CODES
    return {
        "codes": {CUT: CUT, **codes},
        "codes_any_case": scanner.codes is None,
        "double_read_seconds": scanner.double_read_seconds,
    }
