"""An honest dealer at the console: only offered actions, and no confirming what is not so."""

from controller.table.inputs import Action, Correct
from tests.simulation.model import PLACES
from tests.simulation.promises import Broken

MOST_STEPS = 60
_CHORES = ("end-burn", "clear-shoe", "acknowledge", "resume")


def usable(screen):
    return screen is not None and screen["health"]["disk"]["status"] == "ok"


def cards_on(screen):
    """The cards of the coup in play, by place; `None` for one whose value is not shown."""
    if "take-back" not in screen["actions"]:
        return {}
    return {
        f"{hand}_{at}": card
        for hand in ("player", "banker")
        for at, card in enumerate(screen[hand], 1)
    }


def shows_result(screen, coup):
    last = screen["last"] or {}
    return not last.get("void") and all(
        list(last.get(hand, ())) == coup.end[hand] for hand in ("player", "banker")
    )


def place_of(screen):
    return screen["shoe"], screen["coup"]


class Console:
    def __init__(self, world):
        self._world = world
        self.actions = []  # those taken since the coup began

    def look(self):
        """Waits for a screen that works."""
        world = self._world
        for _ in range(2000):
            screen = world.machine.screen()
            if usable(screen):
                return screen
            world.clock.wait(700)
        raise Broken(4, "the console never came back")

    def press(self, screen, name, **details):
        world = self._world
        self.actions.append(name)
        meant = {key: screen[key] for key in ("shoe", "coup", "version")}
        done = world.machine.put(Action(name, **meant, **details))
        world.pause(300, 900)
        return bool(done) and not done[0].declined

    def insist(self, name, **details):
        """Press it until it takes, if it is offered."""
        for _ in range(MOST_STEPS):
            screen = self.look()
            if name not in screen["actions"] or self.press(screen, name, **details):
                return
        raise Broken(4, f"{name} is offered, but never takes")

    def tidy(self, kept=None):
        """Between coups, with a clear felt: bring the screen to where betting is, or would be."""
        for _ in range(MOST_STEPS):
            screen = self.look()
            offered, cards = screen["actions"], cards_on(screen)
            left_over = cards and not (kept and list(cards) == ["player_1"])
            if left_over or self._bets_are_stale(screen, self._world.coup.number):
                self.press(screen, "void")
            elif screen["phase"] == "result":
                self._world.clock.wait(1000)
            elif "discard-extra" in offered and not kept:
                self.press(screen, "discard-extra")
            elif chore := next((name for name in _CHORES if name in offered), None):
                self.press(screen, chore)
            else:
                return screen
        raise Broken(4, f"the screen cannot be tidied: {screen['prompt']}")

    def _bets_are_stale(self, screen, number):
        """Whether the slips on the screen were placed before an earlier coup was dealt."""
        taken_ms = self._world.books.first_taken_ms.get(place_of(screen))
        if taken_ms is None or "void" not in screen["actions"] or screen["phase"] == "result":
            return False
        return any(c.end and c.begun_ms > taken_ms for c in self._world.coups[:number][-9:])

    def settle(self, coup, place):
        """All of the coup is face up on the felt. `place` was on the screen as it began."""
        waited = False
        for _ in range(MOST_STEPS):
            screen = self.look()
            cards = cards_on(screen)
            moved_on = place_of(screen) != place or screen["phase"] == "result"
            if shows_result(screen, coup) or (moved_on and not cards):
                return
            if not waited and screen["prompt"]["say"] not in ("say.confirm", "say.turn"):
                waited = True
                self._world.clock.wait(self._world.house.rules.camera_wait_ms + 1000)
            elif not self._remedy(screen, cards, coup):
                return
        raise Broken(4, f"true coup {coup.number} cannot be settled: {screen['prompt']}")

    def _remedy(self, screen, cards, coup):
        """Take one step. Says whether there may be more to do."""
        offered, felt = screen["actions"], coup.cards
        agrees = cards == felt
        # Slips from an earlier coup give the dealer pause only if the screen does.
        if (screen["troubles"] or not agrees) and self._bets_are_stale(screen, coup.number):
            self.press(screen, "void")
        elif not cards and "key-card" not in offered:
            return False
        elif "turn" in offered:
            self.press(screen, "turn")
        elif not agrees:
            self._make_agree(screen, cards, felt)
        elif "confirm" in offered:
            self.press(screen, "confirm")
        elif disputed := [t["slot"] for t in screen["troubles"] if t["slot"] in felt]:
            self.press(screen, "replace-card", slot=disputed[0], card=felt[disputed[0]])
        else:
            raise Broken(4, f"the screen agrees with the felt, but offers only {offered}")
        return True

    def _make_agree(self, screen, cards, felt):
        offered = screen["actions"]
        if "rebuild" in offered and "rebuild" not in self.actions:
            self.press(screen, "rebuild")
            return
        place = next(place for place in PLACES if cards.get(place, "") != felt.get(place, ""))
        if cards.keys() - felt.keys():
            self.press(screen, "take-back")
        elif cards.get(place):
            self.press(screen, "replace-card", slot=place, card=felt[place])
        elif "key-card" not in offered or not self._key_a_blank(cards, felt):
            self.insist("take-back")

    def _key_a_blank(self, cards, felt):
        """A blank on the screen is a card to key in, unless it is only face down."""
        return any(
            self.press(self.look(), "key-card", slot=place, card=card)
            for place, card in felt.items()
            if not cards.get(place)
        )

    def correct_twice(self, place, end):
        """A supervisor voids a sound result, then thinks better of it."""
        for hands in ((), (tuple(end["player"]), tuple(end["banker"]))):
            self.look()
            self._world.machine.put(Correct(*place, "the video", *hands))
            self._world.pause(1000, 2000)
