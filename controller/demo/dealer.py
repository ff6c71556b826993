"""The demo's dealer, who works the simulated shoe and lays cards under the simulated camera."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import suppress
from random import Random
from typing import TYPE_CHECKING, Any

from controller.game.cards import Card
from controller.game.tableau import Slot
from controller.rehearsal.recordings.coups import Coup
from controller.rehearsal.simulator.cues import Cue, on_the_line
from controller.rehearsal.simulator.faults import FAULTS, Deal, Plan, opened_by_kept_card
from controller.rehearsal.simulator.ports import Terminal
from controller.rehearsal.simulator.script import Beat, burn_beats
from controller.rehearsal.simulator.shoes import Shoe, shoes_of, shuffled
from firmware_protocol import PROTOCOLS
from firmware_protocol import messages as m

if TYPE_CHECKING:
    from controller.rehearsal.simulator.camera.live import SimulatedCamera

PROTOCOL = "angel-eye"
CARD_SECONDS = 1.2
BURN_SECONDS = 0.25
RESULT_SECONDS = 2.5
PATIENCE_SECONDS = 30  # for a visitor to settle a held coup, before the dealer deals on
TAKEOVER_COUP = 2

# The page has a switch for the link, and bytes split up look no different.
_OF_THE_SHOE = [name for name, fault in FAULTS.items() if PROTOCOL in fault.protocols]
MISHAPS = [name for name in _OF_THE_SHOE if name not in ("split", "lost-link")]
MISREAD = "misread"  # the card on the felt is not the one that the shoe named

View = Mapping[str, Any]


class Dealer:
    def __init__(self, port: Terminal, camera: "SimulatedCamera | None", *, by_hand: bool) -> None:
        self.by_hand = by_hand
        self.mishaps = [*MISHAPS, MISREAD] if camera else MISHAPS
        self.mishap: str | None = None  # strikes the next coup in which it can
        self.plugged = True
        self.note = ""
        self.table: View = {}
        self._port, self._camera = port, camera
        self._encoder = PROTOCOLS[PROTOCOL].encoder()
        self._random = Random()
        self._asked_to_draw = False
        self._dealt = 0

    def draw(self) -> None:
        self._asked_to_draw = True

    def plug(self, plugged: bool) -> None:
        if plugged != self.plugged:
            self.plugged = plugged
            self._port.plug() if plugged else self._port.unplug()

    async def run(self) -> None:
        for shoe in shoes_of(shuffled(self._random.getrandbits(32), shoes=None)):
            self.note = "A new shoe: the opening burn."
            self.plug(True)
            await _until(lambda: self.table["health"]["scanner"]["status"] == "ok")
            for beat in burn_beats(shoe.burnt, "as-drawn"):
                self._send(beat)
                await asyncio.sleep(BURN_SECONDS)
            kept = False
            for coup in shoe.coups:
                mishap = await self._deal(shoe, coup, kept=kept)
                kept = mishap == "overdraw-kept"
                if mishap == "too-few-cards":
                    break

    async def _deal(self, shoe: Shoe, coup: Coup, *, kept: bool) -> str | None:
        """Deal one coup and clear it away. Gives the mishap that struck it, if any."""
        self.note = ""
        await _until(self._may_begin)
        self._dealt += 1
        takeover = self._dealt == TAKEOVER_COUP and self._camera and not self.by_hand
        mishap, beats = self._beats(shoe, coup)
        place = (self.table["shoe"], self.table["coup"])
        for beat in opened_by_kept_card(beats) if kept else beats:
            message = beat.message
            if isinstance(message, m.Drawn | m.ExtraKept):
                if message.slot != "player_1":
                    await self._pace()
                self._asked_to_draw = False
                if takeover and not mishap and message.slot == "player_2":
                    self.note = "The scanner is unplugged in mid-coup: the camera takes over."
                    self.plug(False)
                self._lay(message.slot, coup.laid.get(message.slot) or message.card, mishap)
            elif isinstance(message, m.Erred | m.Cleared | m.Started):
                await asyncio.sleep(2 * CARD_SECONDS)
            self._send(beat)
        await self._see_it_out(place)
        if takeover:
            self.plug(True)
        return mishap

    def _may_begin(self) -> bool:
        if self.by_hand:
            return self._asked_to_draw
        phase, say = self.table["phase"], self.table["prompt"]["say"]
        if phase == "betting" and self.mishap == "early-card":
            return True
        return phase not in ("betting", "result", "burning") and say not in (
            "say.paused",
            "say.felt",
        )

    def _beats(self, shoe: Shoe, coup: Coup) -> tuple[str | None, list[Beat]]:
        deal = Deal(coup, "as-drawn", shoe.spare, coup is not shoe.coups[-1], self._random)
        struck: str | None
        if self.mishap == MISREAD:
            struck, beats = self.mishap, deal.beats()
        else:
            struck, beats = Plan(PROTOCOL, [self.mishap] if self.mishap else []).next_coup(deal)
        if struck:
            self.mishap, self.note = None, f"This coup suffers: {struck.replace('-', ' ')}."
        return struck, beats

    async def _pace(self) -> None:
        if not self.by_hand:
            await asyncio.sleep(CARD_SECONDS)
        await _until(lambda: self._asked_to_draw or not self.by_hand)

    def _lay(self, slot: Slot, card: Card | None, mishap: str | None) -> None:
        if self._camera and card:
            if mishap == MISREAD and slot == "player_2":
                card = card[0] + ("H" if card[1] in "SC" else "S")
            self._camera.place(slot, card)

    def _send(self, beat: Beat) -> None:
        copies = self._encoder.encode(beat.message)
        for cue in on_the_line(Cue(0, b"".join(copies)), copies, beat.fault, self._random):
            self._port.send(cue.data)

    async def _see_it_out(self, place: tuple[int, int]) -> None:
        def ended() -> bool:
            table = self.table
            return table["phase"] == "result" or (table["shoe"], table["coup"]) != place

        with suppress(TimeoutError):
            async with asyncio.timeout(None if self.by_hand else PATIENCE_SECONDS):
                await _until(lambda: ended() or self._asked_to_draw)
        await asyncio.sleep(RESULT_SECONDS)
        if self._camera:
            self._camera.clear()
            await asyncio.to_thread(self._camera.wait, PATIENCE_SECONDS)


async def _until(condition: Callable[[], bool]) -> None:
    while not condition():
        await asyncio.sleep(0.05)
