"""The dealer, who deals real cards at a human pace and makes every mishap."""

from typing import NamedTuple

from controller.daemon.stalls import FROZEN_MS
from tests.simulation import model
from tests.simulation.camera import HANG_MS, LAG_MS
from tests.simulation.careful import Careful
from tests.simulation.careless import Careless
from tests.simulation.console import cards_on, place_of, shows_result
from tests.simulation.faults import OVERDRAWS, TRACELESS
from tests.simulation.literal import Literal
from tests.simulation.scanners import scanner_of
from tests.simulation.shoe import Shoe

_AT_THE_CONSOLE = {"careful": Careful, "literal": Literal, "careless": Careless}
_CARD_MISHAPS = (
    "unreadable-card",
    "scanner-alarm",
    "double-read",
    "slow-double-read",
    "misread-card",
    "missed-card",
    "shoe-misread",
)


class Kept(NamedTuple):
    card: str
    seen_ms: int | None


class Dealer:
    def __init__(self, world):
        self._world, self._house, self._rng = world, world.house, world.rng
        self._scanner, self._console = scanner_of(world), _AT_THE_CONSOLE[world.house.dealer](world)
        self._shoe = Shoe(world, self._scanner, self._console)
        self._kept = None

    def deal_coup(self):
        world, shoe = self._world, self._shoe
        coup = world.new_coup()
        if not shoe.coups_left or len(shoe.cards) + bool(self._kept) < 4:
            self._kept = None
            world.liveness.shoe_changed(table_knows=shoe.change())
        shoe.coups_left -= 1
        # A dealer who ignores the screen while a reader is silently dead leaves no trace of it.
        silent = self._house.reader and bool((coup.faults | world.planned) & TRACELESS)
        if silent and "ignored-screen" in world.planned:
            world.excuse("a dealer who ignores the screen at a silent reader")
        heeding = silent or not world.meets("ignored-screen")
        world.unleash()
        place = self._take_bets() if heeding else world.pause(6000, 9000)
        self._console.actions.clear()
        if self._deal(coup):
            self._finish(coup, place, heeding)
        world.pause(500, 2000)
        world.camera.sweep()
        world.pause(1500, 2500)
        world.liveness.coup_over()

    def _take_bets(self):
        """Gives the coup that the screen is on."""
        world, console, kept = self._world, self._console, self._kept
        if world.meets("pause"):
            console.insist("pause")
        screen = console.tidy(kept)
        if screen["prompt"]["say"] == "say.shuffle":
            world.liveness.shoe_ended_early()
            console.insist("new-shoe")
            screen = console.tidy()
        if screen["phase"] != "betting":
            world.liveness.betting_is_shut(screen, kept)
            if self._rng.random() < 0.6 and not (kept and kept.seen_ms):
                console.insist("open-betting")
        seconds = self._house.table["betting_seconds"]
        if seconds and not world.meets("early-card"):
            world.pause(seconds * 1000, seconds * 1000 + 1500)
        else:
            world.pause(5000, 7000)
        if self._house.keypad or screen["prompt"]["say"] == "say.blind":
            console.insist("close-betting")
        return place_of(screen)

    # The cards

    def _deal(self, coup):
        """Says whether the coup was dealt to its end."""
        world, face_down = self._world, []
        while place := model.next_place(coup.cards):
            if not (self._shoe.cards or self._kept):
                coup.faults.add("too-few-cards")
                self._abandon(face_down)
                return False
            if coup.cards and self._rng.random() < 0.3 and world.meets("abandoned-coup"):
                self._abandon(face_down)
                return False
            if len(coup.cards) >= 4 and world.meets("missing-third-card"):
                world.pause(3000, 8000)
            self._draw(coup, place)
            if self._house.face_down:
                face_down.append(place)
                if len(coup.cards) >= 4:
                    self._turn(coup, face_down)
            face_up = {at: card for at, card in coup.cards.items() if at not in face_down}
            if not self._console.glance(coup, face_up):
                self._abandon(face_down)
                return False
        return True

    def _abandon(self, face_down):
        for place in face_down:
            self._world.secrets.expose(self._world.coup.cards[place])
        self._world.pause(1000, 2000)
        self._scanner.reset()
        if not self._house.shoe or self._rng.random() < 0.5:
            while self._house.reader and self._world.process and self._world.process.stuck:
                self._world.clock.wait(500)  # a screen that lags has no coup to void yet
            self._console.insist("void")
        if self._house.reader:
            self._console.insist("discard-extra")

    def _draw(self, coup, place):
        world, house = self._world, self._house
        kept, self._kept = self._kept, None
        card = kept.card if kept else self._shoe.draw()
        world.cue(place, None if model.next_place(coup.cards | {place: card}) else "last card")
        coup.cards[place] = card
        unsure = "camera-unsure" in coup.faults | world.planned
        secret = house.face_down and not (unsure and self._reader_may_be_adrift())
        if secret and "careless" in coup.faults and cards_on(self._console.look()).get(place):
            secret = not world.excuse("a dealer's word that a card is turned")
        (world.secrets.hide if secret else world.secrets.expose)(card)
        if model.next_place(coup.cards) is None:
            coup.end = model.outcome(*model.hands(coup.cards))
        world.say("dealer", f"true coup {coup.number}: {card} to {place}")
        if place == "player_1":
            coup.begun_ms = coup.known_ms = world.clock.ms
        elif place == "banker_1" and coup.opened_unseen:
            coup.known_ms = max(coup.known_ms, world.clock.ms)
        if kept:
            unheard = house.shoe and self._scanner.open_with(card)
        else:
            mishap = self._rng.choice(_CARD_MISHAPS)
            unheard = self._scanner.draw(place, card, mishap if world.meets(mishap) else None)
        if place == "player_1":
            self._first_card_out(coup, unheard, kept)
        self._lay(place, card)
        if house.keypad and not house.face_down:
            self._key(place, card)

    def _first_card_out(self, coup, unheard, kept):
        world, house = self._world, self._house
        coup.first_card_unheard, coup.known_ms = unheard, world.clock.ms
        world.terminals.card_showing()
        if kept and kept.seen_ms:
            coup.known_ms = kept.seen_ms
            overdraw_unheard = house.shoe and bool(world.lingering - OVERDRAWS)
            # A frame that waits in the port for a dead daemon can still die with the next.
            arrived = world.line.last_was_heard and world.process and not world.process.stuck
            coup.kept_unheard = overdraw_unheard and not arrived
        elif kept and not house.shoe:
            coup.known_ms += 2000
            coup.opened_unseen = True
        elif house.camera and (unheard or not world.line.last_was_heard or self._reads_junk()):
            faults = coup.faults | world.planned
            coup.camera_lag_ms = LAG_MS + HANG_MS * ("camera-hung" in faults)
            coup.camera_lag_ms += FROZEN_MS * bool(faults & {"frozen", "busy-machine"})

    def _reads_junk(self):
        process = self._world.process
        return process and process.engine.state.sight.link == "undecodable"

    def _lay(self, place, card):
        world, face_up = self._world, not self._house.face_down
        other = {"player_3": "banker_3", "banker_3": "player_3"}.get(place)
        if other and other not in world.coup.cards and world.meets("wrong-hand"):
            world.camera.lay(other, card, face_up)
            world.pause(1000, 4000)
            world.camera.lift(other)
        world.camera.lay(place, card, face_up)
        world.pause(900, 1800)

    def _key(self, place, card):
        world = self._world
        if self._rng.random() < 0.3 and world.meets("mistyped-card"):
            card = world.secrets.invent(world.another_card(card))
        if "careless" in world.coup.faults:  # the card may be in already
            self._console.press(self._console.look(), "key-card", slot=place, card=card)
        elif place == "player_1" or cards_on(self._console.look()):
            self._console.insist("key-card", slot=place, card=card)

    def _turn(self, coup, face_down):
        world = self._world
        if len(face_down) == 4 and world.meets("squeeze"):
            world.camera.sweep()
            world.pause(2000, 20_000)
            for place in face_down:
                world.camera.lay(place, coup.cards[place], face_up=False)
        for hand in ("player", "banker"):
            places = [place for place in face_down if place.startswith(hand)]
            for place in places:
                world.secrets.expose(coup.cards[place])
                world.camera.lay(place, coup.cards[place])
            if places:
                world.pause(700, 1500)
                self._turn_on_screen()
        if self._house.keypad:
            for place in face_down:
                self._key(place, coup.cards[place])
            self._turn_on_screen()
        face_down.clear()

    def _turn_on_screen(self):
        """After a mishap, the dealer leaves the screen until every card is face up."""
        if not (self._world.troubles or self._house.camera):
            screen = self._console.look()
            if "turn" in screen["actions"]:
                self._console.press(screen, "turn")

    def _reader_may_be_adrift(self):
        """If so, it cannot know which of its cards the dealer has turned."""
        faults = self._world.troubles | (self._world.planned & TRACELESS)
        return self._house.reader and bool(faults - OVERDRAWS - {"camera-unsure"})

    # The end of the coup

    def _finish(self, coup, place, heeding):
        world, console, shoe = self._world, self._console, self._shoe
        overdrew = heeding and shoe.coups_left and len(shoe.cards) > 6 and self._overdraw()
        world.cue("verdict")
        self._scanner.finish(coup)
        if not heeding:
            return
        world.pause(600, 1000)
        console.settle(coup, place)
        if overdrew and self._house.reader:
            self._settle_extra()
        screen = console.look()
        given = shows_result(screen, coup)
        world.liveness.coup_settled(coup, given, console.actions)
        if given and world.meets("correction"):
            console.correct_twice((screen["shoe"], screen["last"]["coup"]), coup.end)

    def _overdraw(self):
        world, house = self._world, self._house
        keep = self._shoe.coups_left < 0 and world.meets("overdraw-kept")
        if not (keep or world.meets("overdraw")):
            return False
        card, adrift = self._shoe.cards.pop(), self._reader_may_be_adrift()
        seen = adrift or not (house.face_down or house.withheld)
        keep = keep and not adrift
        (world.secrets.expose if seen else world.secrets.hide)(card)
        world.say("dealer", f"overdraws {card}", "and keeps it" if keep else "")
        if keep:
            self._kept = Kept(card, world.clock.ms if seen else None)
        if house.shoe:
            self._scanner.overdraw(card, keep)
        else:
            self._scanner.draw(None, card)
        return True

    def _settle_extra(self):
        """If the screen has no place for a kept card, it is discarded after all."""
        screen = self._console.look()
        if self._kept and not cards_on(screen):
            if self._reader_may_be_adrift() or not self._console.press(screen, "keep-extra"):
                self._kept = None
        elif not self._kept and cards_on(screen) and self._console.minds_left_over(screen):
            self._console.insist("void")
