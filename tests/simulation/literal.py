"""A dealer who does just what the large words say, and has no ideas.

This dealer keys the card of the marked place into whatever place the picker has, and presses the
gold button. "Confirm the result" is confirmed without a look at the felt.
"""

from tests.simulation.console import MOST_STEPS, Console, cards_on, place_of, shows_result
from tests.simulation.faults import OVERDRAWS
from tests.simulation.promises import Broken

PATIENCE_SECONDS = 15  # at words that ask for nothing
_ASK_FOR_A_CARD = ("say.unreadable-card", "say.missing-card", "say.camera-disagrees")
_ASK_FOR_A_DRAW = ("say.card-to", "say.kept-card")
_DRAW_SECONDS = 3  # after which a card that the screen still asks for is keyed in


class Literal(Console):
    def minds_left_over(self, screen):
        world = self._world
        if screen["prompt"]["say"] not in _ASK_FOR_A_DRAW:
            return True
        overdrew = world.troubles & OVERDRAWS and not world.house.table["result_seconds"]
        return overdrew and world.excuse("an overdraw at a plain reader with no pause")

    def bets_are_stale(self, screen, number):
        return False

    def glance(self, coup, face_up):
        for _ in range(MOST_STEPS):
            screen = self.look()
            prompt = screen["prompt"]
            if prompt["say"] in _ASK_FOR_A_CARD and prompt["slot"] in face_up:
                self._key(screen, face_up)
            elif prompt["say"] != "say.check" or face_up != coup.cards or coup.end:
                return True
            elif any(card != face_up.get(at) for at, card in cards_on(screen).items() if card):
                return False
            else:
                self._press_gold(screen)
        raise Broken(4, f"the screen goes round in circles: {prompt}")

    def settle(self, coup, place):
        waited, felt = 0, coup.cards
        for _ in range(MOST_STEPS + PATIENCE_SECONDS):
            screen = self.look()
            prompt = screen["prompt"]
            moved_on = place_of(screen) != place or screen["phase"] == "result"
            if shows_result(screen, coup) or (moved_on and not cards_on(screen)):
                return
            if prompt["say"] in _ASK_FOR_A_CARD:
                self._key(screen, felt)
            elif screen["main_action"]:
                self._obey(screen, felt)
            elif prompt["say"] in _ASK_FOR_A_DRAW and waited >= _DRAW_SECONDS:
                self._key(screen, felt)
            elif waited < PATIENCE_SECONDS:
                waited += 1
                self._world.clock.wait(1000)
            else:
                self._give_up(screen)
                return
        raise Broken(4, f"true coup {coup.number} cannot be settled: {screen['prompt']}")

    def _key(self, screen, felt):
        """The felt has no such card if the table has misread one, and a supervisor must void."""
        slot, picker = screen["prompt"]["slot"], screen["picker"]
        if slot not in felt:
            self.press(screen, "void")
        elif picker is None:
            raise Broken(4, f"the screen asks for a card that cannot be keyed: {screen['prompt']}")
        else:
            self.press(screen, picker["action"], slot=picker["slot"], card=felt[slot])

    def _obey(self, screen, felt):
        """Only "check the cards" brings a comparison, and so does a supervisor."""
        gold = screen["main_action"]
        looks = screen["prompt"]["say"] == "say.check" or gold in screen["supervisor_actions"]
        shown = {at: card for at, card in cards_on(screen).items() if card}
        if gold == "confirm" and looks and not shown.items() <= felt.items():
            self.press(screen, "void")
        else:
            self._press_gold(screen)

    def _press_gold(self, screen):
        if not screen["main_action"]:
            raise Broken(4, f"the screen has no gold button: {screen['prompt']}")
        self.press(screen, screen["main_action"])

    def _give_up(self, screen):
        """A line that has gone silent looks like a slow deal, so the screen can only wait."""
        world = self._world
        if cards_on(screen) and world.line.silent_since_ms is None:
            raise Broken(4, f"the screen leaves the dealer with nothing to do: {screen['prompt']}")
        if cards_on(screen):
            world.excuse("a screen that waits for a silent shoe")
        self.insist("void")
