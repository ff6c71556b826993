"""Which cards nobody may know yet, and the check that nothing shows them."""

import re

from controller.table.view import console_view
from tests.simulation.promises import Broken

_CARD = re.compile(r"\b[A2-9TJQK][SHDC]\b")
_TOTALS = {"player", "banker", "third", "high", "low"}


class Secrets:
    """A shoe holds several copies of a card, so a name that is public for one gives none away."""

    def __init__(self, world):
        self._world = world
        self._hidden = {}  # a card: the coup in which it was hidden
        self._public = {}  # a card: the last coup in which it was face up
        self._in_step_at = 0  # the last coup whose result the table gave and published

    @property
    def any(self):
        return bool(self._hidden)

    def hide(self, card):
        self._hidden[card] = self._world.coup.number

    def expose(self, card):
        self._hidden.pop(card, None)
        self._public[card] = self._world.coup.number

    def invent(self, card):
        """A device or a finger names a card that is not there."""
        self.expose(card)
        return card

    def result_published(self, coup):
        self._in_step_at = coup.number

    def tail_lost(self, number):
        """The screen goes back to the cards that were public around that coup."""
        self._in_step_at = min(self._in_step_at, number)

    def forget_old(self):
        number = self._world.coup.number
        self._hidden = {card: at for card, at in self._hidden.items() if at > number - 2}

    def check(self, text, where):
        for card in self._hidden.keys() & _CARD.findall(text):
            if self._public.get(card, -1) < self._in_step_at - 1:
                raise Broken(3, f"the hidden {card} is in {where}: {text}")

    def check_view(self, engine):
        if not self._hidden:
            return
        view = engine.view
        shown = [view[name] for name in ("player", "banker", "prompt")]
        self.check(f"{shown} {console_view(engine.state)}", "the view")
        for hand in ("player", "banker"):
            if None in view[hand] and view[f"{hand}_total"] is not None:
                raise Broken(3, f"the view gives the total of a hidden hand: {view[hand]}")
        if None in view["player"] + view["banker"] and _TOTALS & view["prompt"]["args"].keys():
            raise Broken(3, f"the prompt gives a hidden total: {view['prompt']}")
