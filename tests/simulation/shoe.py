"""The real cards: shuffled, burnt and drawn until the cut card, or until there are none."""

from tests.simulation import model


class Shoe:
    def __init__(self, world, scanner, console):
        self._world, self._house, self._rng = world, world.house, world.rng
        self._scanner, self._console = scanner, console
        self.cards = []
        self._behind_cut = 0
        self.coups_left = 0  # below zero until the cut card is out

    def change(self):
        """Says whether the table knows. It offers no new shoe while it has cards of the last."""
        world, house, console = self._world, self._house, self._console
        self.cards = model.PACK * house.table["decks"]
        self._rng.shuffle(self.cards)
        self._behind_cut, self.coups_left = self._rng.randint(18, 26), -1
        old = None
        if world.coup.number:
            old = console.tidy()["shoe"]
            world.pause(5000, 20_000)
            if house.shoe:
                self._scanner.reset()
        # An Angel Eye's burn starts the new shoe by itself.
        if not house.shoe or house.table["burn"] == "none":
            self._leave(old)
        if world.coup.number or not house.unchecked_reader:
            world.unleash()
        else:
            world.excuse("the first burn of a new journal")
        self._burn()
        self._leave(old)
        if house.shoe and "end-burn" in console.look()["actions"]:
            world.clock.wait(1000)  # the shoe's last burnt card may be on its way
        console.insist("end-burn")
        return console.look()["shoe"] != old

    def _leave(self, old):
        if self._console.look()["shoe"] == old:
            self._console.insist("new-shoe")

    def _burn(self):
        burn = self._house.table["burn"]
        if burn == "none":
            return
        count = 3 if burn == "fixed" else 1 + (model.worth(self.cards[-1]) or 10)
        burnt = [self.cards.pop() for _ in range(count)]
        for card in burnt:
            self._world.secrets.hide(card)
        self._scanner.burn(burnt)

    def draw(self):
        world, house = self._world, self._house
        # Face-down cards are keyed only once turned, so the screen has no coup under way.
        begun = bool(world.coup.cards) and not (house.keypad and house.face_down)
        one_more = house.table["cut_card"] == "one-more"
        if self.coups_left < 0 and world.meets("no-cut-card"):
            self._behind_cut = -1
        if len(self.cards) <= self._behind_cut and (begun or one_more):
            self.coups_left, self._behind_cut = int(begun and one_more), -1
            if not self._scanner.cut_card():
                self._console.insist("cut-card")
        if self._rng.random() < 0.3 and world.meets("foreign-card"):
            self.cards[-1] = self._rng.choice(model.PACK)
        return self.cards.pop()
