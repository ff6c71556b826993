"""A dealer who compares the screen with the felt, and confirms nothing that is not so."""

from tests.simulation.console import MOST_STEPS, Console, cards_on, place_of, shows_result
from tests.simulation.model import PLACES
from tests.simulation.promises import Broken


class Careful(Console):
    def settle(self, coup, place):
        waits, self._rebuilt = 0, False
        for _ in range(MOST_STEPS):
            screen = self.look()
            cards = cards_on(screen)
            moved_on = place_of(screen) != place or screen["phase"] == "result"
            if shows_result(screen, coup) or (moved_on and not cards):
                return
            if waits < 4 and screen["prompt"]["say"] not in ("say.confirm", "say.turn"):
                waits += 1
                self._world.clock.wait(1000)
            elif not self._remedy(screen, cards, coup):
                return
        raise Broken(4, f"true coup {coup.number} cannot be settled: {screen['prompt']}")

    def _remedy(self, screen, cards, coup):
        """Take one step. Says whether there may be more to do."""
        offered, felt = screen["actions"], coup.cards
        agrees = cards == felt
        # Slips from an earlier coup give the dealer pause only if the screen does.
        if (screen["troubles"] or not agrees) and self.bets_are_stale(screen, coup.number):
            self.press(screen, "void")
        elif not cards and "key-card" not in offered:
            return False
        elif "turn" in offered:
            self.press(screen, "turn")
        elif not agrees:
            self._make_agree(screen, cards, felt)
        elif screen["prompt"]["why"] == "doubt.keyed-again" and "lost-tail" in coup.faults:
            self.press(screen, "void")
        elif "confirm" in offered:
            self.press(screen, "confirm")
        elif disputed := [t["slot"] for t in screen["troubles"] if t["slot"] in felt]:
            self.press(screen, "replace-card", slot=disputed[0], card=felt[disputed[0]])
        elif screen["prompt"]["why"] == "why.verdict" or not screen["troubles"]:
            self._world.clock.wait(1000)
        else:
            raise Broken(4, f"the screen agrees with the felt, but offers only {offered}")
        return True

    def _make_agree(self, screen, cards, felt):
        offered = screen["actions"]
        if "rebuild" in offered and not self._rebuilt:
            self._rebuilt = True
            self.press(screen, "rebuild")
            return
        place = next(place for place in PLACES if cards.get(place, "") != felt.get(place, ""))
        if cards.keys() - felt.keys():
            self.press(screen, "take-back")
        elif cards.get(place):
            self.press(screen, "replace-card", slot=place, card=felt[place])
        elif "key-card" not in offered or not self._key_a_blank(screen, cards, felt):
            self.press(screen, "take-back")

    def _key_a_blank(self, screen, cards, felt):
        """A blank on the screen is a card to key in, unless it is only face down."""
        return any(
            self.press(screen, "key-card", slot=place, card=card)
            for place, card in felt.items()
            if not cards.get(place)
        )
