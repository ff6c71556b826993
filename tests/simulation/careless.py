"""A dealer who presses anything that is offered, and never calls a supervisor.

Afterwards a careful colleague and a supervisor put the screen right, if the coup is still on it.
"""

from tests.simulation import model
from tests.simulation.careful import Careful
from tests.simulation.console import cards_on, shows_result

_EDITS = ("key-card", "replace-card", "take-back", "confirm")


class Careless(Careful):
    def tidy(self, kept=None):
        if self._in_the_mood(0.2) and not kept:
            super().tidy()
            self._fiddle({})
        return super().tidy(kept)

    def glance(self, coup, face_up):
        if self._in_the_mood(0.7 if coup.end else 0.25):
            self._fiddle(coup.cards)
        return True

    def _in_the_mood(self, chance):
        world = self._world
        if world.rng.random() >= chance:
            return False
        return world.meets("careless") or "careless" in world.coup.faults

    def _fiddle(self, felt):
        rng, name, began = self._world.rng, None, self.look()
        for _ in range(rng.randint(1, 8)):
            screen = self.look()
            if (screen["last"], screen["shoe"]) != (began["last"], began["shoe"]):
                return
            offered = screen["actions"]
            if name not in offered or rng.random() < 0.5:  # otherwise the same button again
                name = rng.choice([*offered, *[edit for edit in _EDITS * 2 if edit in offered]])
            self._try(screen, name, felt)

    def _try(self, screen, name, felt):
        world, details = self._world, {}
        if name in ("key-card", "replace-card"):
            if world.house.keypad and world.coup.end and shows_result(screen, world.coup):
                world.excuse("a keypad's dealer who keys a coup twice")
                return
            details["slot"] = slot = world.rng.choice((screen["key_slot"], *model.PLACES))
            # At a keypad the dealer is the only witness, so there is no word to go against.
            details["card"] = felt.get(slot) if world.house.keypad else world.rng.choice(model.PACK)
            world.secrets.invent(details["card"])
        elif name == "turn":
            for card in felt.values():
                world.secrets.expose(card)
        elif name in ("open-betting", "new-shoe") and felt and world.house.keypad:
            world.excuse("a dealer's word that no card is out")
            return
        elif name == "confirm" and self._would_be_believed(screen, felt):
            return
        self.press(screen, name, alone=True, **details)

    def _would_be_believed(self, screen, felt):
        """The table takes a dealer's word for a suit, and for a coup on which no slip stands."""
        world, cards = self._world, cards_on(screen)
        wrong = [at for at, card in cards.items() if card != felt.get(at)]
        if not wrong or None in cards.values() or "confirm" in screen["supervisor_actions"]:
            return False
        if all(at in felt and cards[at][0] == felt[at][0] for at in wrong):
            return world.excuse("a dealer's word on a suit")
        told = felt if world.house.shoe and not world.house.withheld else {}
        overrules = any(at in told and cards[at][0] != told[at][0] for at in wrong)
        if overrules or world.process.engine.state.slips.terminals:
            return False
        return world.excuse("a dealer's word on a coup with no slips")
