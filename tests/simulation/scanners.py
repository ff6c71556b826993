"""What each kind of scanner says as the dealer works it."""

from controller.daemon.stalls import FROZEN_MS
from firmware_protocol import messages as m
from tests.simulation import model


class NoScanner:
    def __init__(self, world):
        self.world = world

    def burn(self, cards):
        pass

    def draw(self, place, card, mishap=None):
        """Says whether the card went by on a line that looked idle."""
        return False

    def cut_card(self):
        """Says whether the scanner tells of it."""
        return False

    def finish(self, coup):
        pass

    def reset(self):
        pass


class AngelEye(NoScanner):
    def __init__(self, world):
        super().__init__(world)
        self._send = world.line.send
        self._read = {}  # by place
        self._stands_by = world.rng.random() < 0.5

    def _value(self, card):
        return None if self.world.house.withheld else card

    def burn(self, cards):
        self._send(m.BurnSet(cards[0]))
        for done, card in enumerate(cards[1:], 2):
            self.world.pause(500, 1000)
            self._send(m.Burnt(card, len(cards) - done))

    def draw(self, place, card, mishap=None):
        if mishap == "unreadable-card":
            self._send(m.Erred(1))
            self.world.pause(1000, 3000)
            self._send(m.Cleared(1))
        if mishap == "shoe-misread":  # only the suit, so that the shoe still follows the game
            card = self.world.secrets.invent(card[0] + ("H" if card[1] == "S" else "S"))
        self._read[place] = card
        return self._send(m.Drawn(place, self._value(card)))

    def overdraw(self, card, keep):
        self._send(m.Erred(2))
        self._send(m.ExtraDrawn(self._value(card)))
        self.world.pause(1000, 5000)
        if not keep:
            self._send(m.ExtraDiscarded(card))
        self._send(m.Cleared(2))

    def open_with(self, card):
        self._read["player_1"] = card
        return self._send(m.ExtraKept("player_1", self._value(card)))

    def cut_card(self):
        self._send(m.CutCard())
        return True

    def finish(self, coup):
        if self.world.house.withheld:
            for place in coup.cards:
                self._send(m.Shown(place, self._read[place]))
                self.world.clock.wait(50)
        end = coup.end
        winner = end["winner"]
        if self.world.meets("wrong-verdict"):
            winner = "player" if winner == "banker" else "banker"
        self._send(m.Verdict(winner, end["player_pair"], end["banker_pair"]))
        if self._stands_by:
            self.world.clock.wait(50)
            self._send(m.StandingBy())

    def reset(self):
        # `S` starts the sequence again, and so would hide frames lost just before it.
        while self.world.line.silent_since_ms is not None:
            self.world.excuse("a shoe's restart straight after a silent loss")
            self.world.pause(1000, 2000)
            self._send(m.Locked(False))
        self.world.line.spike()
        self._send(m.Started())


class Reader(NoScanner):
    def burn(self, cards):
        world = self.world
        for at, card in enumerate(cards):
            if world.troubles & {"lost-tail", "takeover"}:
                self._lose_count(cards)
            self.draw(None, card)
            screen = world.screen()
            if at == 0 and not (screen and screen["prompt"]["say"] == "say.burn"):
                self._lose_count(cards)
            world.pause(500, 1000)

    def _lose_count(self, burnt):
        """The reader then takes the rest of the burn for a coup."""
        for card in burnt:
            self.world.secrets.expose(card)

    def draw(self, place, card, mishap=None):
        world = self.world
        send = world.line.send
        if mishap == "missed-card":
            return True
        if mishap == "scanner-alarm":
            send(m.Alarm("E3 Card Not Read"))
            return False
        if mishap == "unreadable-card":
            return send(m.Unreadable())
        if mishap == "misread-card":
            card = world.secrets.invent(world.rng.choice(model.PACK))
        unheard = send(m.Read(card))
        if mishap in ("double-read", "slow-double-read"):
            awake = world.process and not world.process.threads.asleep
            world.clock.wait(40 if mishap == "double-read" else 450)
            if not (awake and self._hiccups() and world.excuse("a double read split by a hiccup")):
                send(m.Read(card))
        return unheard

    def _hiccups(self):
        """Frozen for longer than tells two cards from one, yet not for long enough to notice."""
        process, now_ms = self.world.process, self.world.clock.ms
        return process and 200 < process.threads.wakes_ms - now_ms <= FROZEN_MS

    def cut_card(self):
        if self.world.house.protocol == "lines":
            self.world.line.send(m.CutCard())
        return self.world.house.protocol == "lines"


def scanner_of(world):
    house = world.house
    return (AngelEye if house.shoe else Reader if house.reader else NoScanner)(world)
