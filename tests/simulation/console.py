"""The dealer's screen and its buttons. Whoever stands at it knows only that and the felt."""

from controller.table.inputs import Action, Correct
from tests.simulation.promises import Broken

MOST_STEPS = 60
ANSWER_MS = 8000  # the page waits this long for an answer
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
            screen = world.screen()
            if usable(screen):
                return screen
            world.clock.wait(700)
        raise Broken(4, "the console never came back")

    def press(self, screen, name, *, alone=False, **details):
        """A supervisor is called if the screen asks for one, unless the dealer acts `alone`."""
        self.actions.append(name)
        meant = {key: screen[key] for key in ("shoe", "coup", "version")}
        supervisor = not alone and name in screen["supervisor_actions"]
        return self._ask(Action(name, supervisor=supervisor, **meant, **details))

    def _ask(self, action):
        world = self._world
        futures = world.process.ask(action) if world.process else []
        world.pause(300, 900)
        for _ in range(ANSWER_MS // 500):
            if futures and futures[0].done():
                return futures[0].result() is None
            world.clock.wait(500)
        return False

    def insist(self, name, **details):
        """Press it until it takes, if it is offered."""
        for _ in range(MOST_STEPS):
            screen = self.look()
            took = "card" in details and self._has(screen, details["slot"])
            if took or name not in screen["actions"] or self.press(screen, name, **details):
                return
        raise Broken(4, f"{name} is offered, but never takes")

    def _has(self, screen, place):
        """A card has gone in, though no answer came; or a takeover has brought an old one back."""
        coup, cards = self._world.coup, cards_on(screen)
        hidden = self._world.house.face_down and place in cards
        return hidden or cards.get(place) or (coup.end and shows_result(screen, coup))

    def tidy(self, kept=None):
        """Between coups, with a clear felt: bring the screen to where betting is, or would be."""
        for _ in range(MOST_STEPS):
            screen = self.look()
            offered, cards = screen["actions"], cards_on(screen)
            left_over = cards and not (kept and list(cards) == ["player_1"])
            if (left_over and self.minds_left_over(screen)) or self.bets_are_stale(
                screen, self._world.coup.number
            ):
                self.press(screen, "void")
            elif screen["phase"] == "result" or screen["prompt"]["say"] == "say.wait":
                self._world.clock.wait(1000)
            elif "discard-extra" in offered and not kept:
                self.press(screen, "discard-extra")
            elif chore := next((name for name in _CHORES if name in offered), None):
                self.press(screen, chore)
            else:
                return screen
        raise Broken(4, f"the screen cannot be tidied: {screen['prompt']}")

    def minds_left_over(self, screen):
        """The screen has cards, and the felt has none."""
        return True

    def bets_are_stale(self, screen, number):
        """Whether a whole coup has been dealt since the screen took the bets that it still has."""
        opened_ms = self._world.bets_shown_ms.get(place_of(screen))
        if opened_ms is None or "void" not in screen["actions"] or screen["phase"] == "result":
            return False
        return any(c.end and c.begun_ms > opened_ms for c in self._world.coups[:number][-9:])

    def glance(self, coup, face_up):
        """After each card. Says whether the coup goes on."""
        return True

    def settle(self, coup, place):
        """All of the coup is face up on the felt. `place` was on the screen as it began."""
        raise NotImplementedError

    def correct_twice(self, place, end):
        """A supervisor voids a sound result, then thinks better of it."""
        for hands in ((), (tuple(end["player"]), tuple(end["banker"]))):
            self.look()
            self._ask(Correct(*place, "the video", *hands))
            self._world.pause(1000, 2000)
