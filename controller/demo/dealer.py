"""The demo's dealer, who works the simulated shoe and lays cards under the simulated camera.

It watches the console as a real dealer does: it stops for a hold, and follows what a visitor does.
"""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import replace
from random import Random
from typing import TYPE_CHECKING, Any

from controller.demo.mishaps import MISHAPS, NEED_THE_CAMERA
from controller.game.cards import DECK, Card
from controller.game.tableau import SLOTS, Slot
from controller.rehearsal.recordings.coups import Coup
from controller.rehearsal.simulator.cues import Cue, on_the_line
from controller.rehearsal.simulator.faults import FAULTS, Deal, opened_by_kept_card
from controller.rehearsal.simulator.ports import Terminal
from controller.rehearsal.simulator.script import Beat, burn_beats
from controller.rehearsal.simulator.shoes import Shoe, shoes_of, shuffled
from firmware_protocol import PROTOCOLS
from firmware_protocol import messages as m

if TYPE_CHECKING:
    from controller.rehearsal.simulator.camera.live import SimulatedCamera

PROTOCOL = "angel-eye"
DECKS = 8
CARD_SECONDS = 1.2
BURN_SECONDS = 2.0  # for all of it
RESULT_SECONDS = 2.5
TAKEOVER_COUP = 2
LONGEST_COUNT = 15  # of cards still to burn, that the shoe can send

View = Mapping[str, Any]


class Dealer:
    def __init__(
        self, port: Terminal, camera: "SimulatedCamera | None", *, by_hand: bool, speed: float
    ) -> None:
        self.by_hand = by_hand
        self.mishaps = [name for name in MISHAPS if camera or name not in NEED_THE_CAMERA]
        self.mishap: str | None = None  # for a later coup
        self.striking: str | None = None  # in this one
        self.plugged = True
        self.note = ""
        self.felt: dict[Slot, Card] = {}  # kept until the next coup, as the console keeps them
        self.table: View = {}
        self._port, self._camera, self._speed = port, camera, speed
        self._encoder = PROTOCOLS[PROTOCOL].encoder()
        self._random = Random()
        self._is_due: Callable[[], bool] | None = None  # while a card waits for the visitor
        self._asked_to_draw = False
        self._is_dealt = False  # every card is down, and the coup has not ended
        self._outage = False  # since the last coup began
        self._kept = False  # an extra card, to open the next coup
        self._dealt = self._shoe = 0

    @property
    def may_draw(self) -> bool:
        return self._is_due is not None and self._is_due() and not self._asked_to_draw

    @property
    def paused(self) -> bool:
        return bool(self.table) and self.table["prompt"]["say"] == "say.paused"

    @property
    def unheard(self) -> bool:
        """The coup waits for cards that the table missed, and that no camera will read."""
        if not self._is_dealt or self._camera or self.striking:
            return False
        return len(self.table["player"]) + len(self.table["banker"]) < len(self.felt)

    def draw(self) -> None:
        """Does nothing unless a card is due now, so that no press is kept for later."""
        self._asked_to_draw |= self.may_draw

    def plug(self, plugged: bool) -> None:
        """The cable stays in during a mishap, which the table would otherwise never hear of."""
        if plugged != self.plugged and (plugged or not self.striking):
            self.plugged, self._outage = plugged, True
            self._port.plug() if plugged else self._port.unplug()

    async def run(self) -> None:
        for shoe in shoes_of(shuffled(self._random.getrandbits(32), shoes=None, decks=DECKS)):
            short = self.mishap == "too-few-cards"
            if short:
                shoe, self.mishap, self.striking = self._nearly_empty_shoe(), None, self.mishap
            await self._burn(shoe)
            self._kept = False
            while shoe.coups and await self._await_first_card():
                await self._deal(shoe)
                self._kept, self.striking = self.striking == "overdraw-kept", None
            self.striking = None

    def _nearly_empty_shoe(self) -> Shoe:
        cards = self._random.sample(DECK * DECKS, len(DECK) * DECKS)
        coup = Coup("", dict(zip(SLOTS, cards[:3], strict=False)), finished=False)
        return Shoe(tuple(cards[3:]), [coup], [])

    async def _burn(self, shoe: Shoe) -> None:
        self.note = "A new shoe: the opening burn."
        self.plug(True)
        await _until(self._is_heard)
        self._send(Beat(0, m.BurnSet(shoe.burnt[0])))
        await _until(lambda: self.table["phase"] == "burning")
        for beat in burn_beats(shoe.burnt, "as-drawn")[1:]:
            await self._rest(BURN_SECONDS / len(shoe.burnt))
            assert isinstance(beat.message, m.Burnt)
            self._send(
                Beat(0, replace(beat.message, left=min(beat.message.left or 0, LONGEST_COUNT)))
            )
        self._shoe, self.note = self.table["shoe"], ""

    async def _await_first_card(self) -> bool:
        """False if the shoe is to be changed instead."""

        def says(*words: str) -> bool:
            return self.table["prompt"]["say"] in words

        def is_over() -> bool:
            changed = self.table["shoe"] != self._shoe or says("say.shuffle")
            return changed or self.mishap == "too-few-cards"

        def is_due() -> bool:
            return self.table["prompt"]["slot"] is not None or says("say.blind")

        def is_behind() -> bool:
            return self.plugged and says("say.scanner-behind")

        def is_interrupted() -> bool:
            return is_over() or is_behind() or self._draws_early()

        while not await self._await_card(is_due, is_interrupted):
            if is_over():
                return False
            if is_behind():
                self._send(Beat(0, m.StandingBy()))
            await self._rest(CARD_SECONDS)
            if self._draws_early():
                break
        return True

    def _draws_early(self) -> bool:
        wanted = self.mishap == "early-card" and not (self._outage or self._kept)
        return wanted and self.table["phase"] == "betting"

    def _is_heard(self) -> bool:
        return self.plugged and self.table["health"]["scanner"]["status"] == "ok"

    async def _await_card(
        self, is_due: Callable[[], bool], gives_up: Callable[[], bool], *, unasked: bool = True
    ) -> bool:
        """Until a card is due, and the visitor asks for it if that is needed."""

        def is_automatic() -> bool:
            return unasked and not self.by_hand

        self._is_due, self._asked_to_draw = lambda: is_due() and not is_automatic(), False
        await _until(lambda: gives_up() or self._asked_to_draw or (is_automatic() and is_due()))
        self._is_due = None
        return not gives_up()

    async def _deal(self, shoe: Shoe) -> None:
        """Deal one coup and clear it away."""
        coup, beats = self._next_coup(shoe)
        self.felt, self._dealt = {}, self._dealt + 1
        due = self._dealt == TAKEOVER_COUP and self._camera
        takeover = due and self.plugged and not (self.by_hand or self.striking)
        place = (self.table["shoe"], self.table["coup"])

        def has_ended() -> bool:
            table = self.table
            return table["phase"] == "result" or (table["shoe"], table["coup"]) != place

        for beat in opened_by_kept_card(beats) if self._kept else beats:
            message = beat.message
            if isinstance(message, m.Drawn | m.ExtraKept):
                if self.felt and not await self._await_later_card(has_ended):
                    self._send(Beat(0, m.StandingBy()))  # the coup is void, so reset the shoe
                    break
                if takeover and message.slot == "player_2":
                    self.note = "The scanner is unplugged in mid-coup: the camera takes over."
                    self.plug(False)
                self._lay(message.slot, coup.laid.get(message.slot) or _last_card(coup))
            elif isinstance(message, m.Cleared | m.Started):
                await self._rest(2 * CARD_SECONDS)
            self._send(beat)
        await self._see_it_out(coup, has_ended)
        if takeover:
            self.plug(True)
            self.note = ""

    def _next_coup(self, shoe: Shoe) -> tuple[Coup, list[Beat]]:
        """For a mishap, a later coup is dealt first if it cannot happen in this one.

        It waits for a coup after an outage, which would change what the console asks for.
        """
        mishap = self.mishap
        possible = self._draws_early() if mishap == "early-card" else not self._outage
        self._outage = not self._is_heard()
        if mishap and mishap != "too-few-cards" and possible and not self.striking:
            for coup in shoe.coups[:-2]:  # the cut card must stay near the end
                deal = Deal(coup, "as-drawn", shoe.spare, True, self._random)
                if beats := (_misread if mishap == "misread" else FAULTS[mishap].spoil)(deal):
                    self.mishap, self.striking = None, mishap
                    shoe.coups.remove(coup)
                    return coup, beats
        coup = shoe.coups.pop(0)
        return coup, Deal(coup, "as-drawn", shoe.spare, True, self._random).beats()

    async def _await_later_card(self, has_ended: Callable[[], bool]) -> bool:
        if not self.by_hand:
            await self._rest(CARD_SECONDS)
        await self._let_the_camera_see()
        return await self._await_card(lambda: self.table["phase"] != "held", has_ended)

    async def _see_it_out(self, coup: Coup, has_ended: Callable[[], bool]) -> None:
        """Do the part of a remedy that takes hands, and clear the felt after the result."""
        slot, card = list(coup.laid.items())[-1]

        def shown() -> list[Card | None]:
            return list(self.table[slot.split("_")[0]][2:])

        def is_missing() -> bool:
            return bool(self.table["prompt"]["say"] == "say.missing-card")

        if self.striking == "wrong-hand" and slot not in self.felt:
            await _until(lambda: has_ended() or shown() == [card])
            if not has_ended():
                wrong, _ = self.felt.popitem()
                if self._camera:
                    self._camera.remove(wrong)
                self._lay(slot, card)
        elif self.striking == "missing-card" and await self._await_card(
            is_missing, has_ended, unasked=False
        ):
            self._lay(slot, card)
            self._send(Beat(0, m.Drawn("player_1", card)))  # the shoe takes it for the next coup's
        self._is_dealt = True
        await _until(has_ended)
        self._is_dealt = False
        if self.striking in ("missing-card", "too-few-cards"):
            self._send(Beat(0, m.StandingBy()))  # it is in mid-coup, so reset it
        await self._rest(RESULT_SECONDS)
        if self._camera:
            self._camera.clear()
        await self._let_the_camera_see()

    def _lay(self, slot: Slot, card: Card) -> None:
        self.felt[slot] = card
        if self._camera:
            self._camera.place(slot, card)

    async def _let_the_camera_see(self) -> None:
        await _until(lambda: not self._camera or self._camera.wait(0))

    def _send(self, beat: Beat) -> None:
        copies = self._encoder.encode(beat.message)
        for cue in on_the_line(Cue(0, b"".join(copies)), copies, beat.fault, self._random):
            self._port.send(cue.data)

    async def _rest(self, seconds: float) -> None:
        await asyncio.sleep(seconds / self._speed)


def _last_card(coup: Coup) -> Card:
    return list(coup.laid.values())[-1]


def _misread(deal: Deal) -> list[Beat] | None:
    """The shoe gives Player's second card a suit of the other colour."""
    card = deal.coup.laid["player_2"]
    wrong = m.Drawn("player_2", card[0] + ("H" if card[1] in "SC" else "S"))
    return [
        beat._replace(message=wrong) if beat.message == m.Drawn("player_2", card) else beat
        for beat in deal.beats()
    ]


async def _until(condition: Callable[[], bool]) -> None:
    while not condition():
        await asyncio.sleep(0.03)
