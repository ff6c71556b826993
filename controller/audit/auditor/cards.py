"""Each card traces to a witness, and each result follows from its cards."""

from controller.audit.auditor.claims import Body, Breach, must_state
from controller.game.cards import DECK, Card, is_natural, is_pair, total
from controller.game.tableau import SLOTS, Slot, breach, hands_of, winner_of

Hands = tuple[tuple[Card, ...], tuple[Card, ...]]
_PARTNER = dict(zip(SLOTS[:4], SLOTS[2:4] + SLOTS[:2], strict=True))


class Cards:
    """A value goes from an input, to a reading, to a `card` event, to the result."""

    def __init__(self, from_the_first: bool) -> None:
        self.begun = False
        self._published: dict[Slot, Card] = {}
        self._read: set[tuple[Slot, Card]] = set()
        self._said: set[tuple[Slot | None, Card]] = set()  # with its place, if the witness gave one
        self._latest: list[tuple[Slot | None, Card]] = []
        self._left_over: set[Card] = set()  # said with no place, so perhaps kept for this coup
        if not from_the_first:
            self._left_over = set(DECK)

    @property
    def on_table(self) -> bool:
        return bool(self._published)

    def scanned(self, body: Body) -> None:
        message = body["message"]
        if card := message.get("card"):
            # A shoe that has given its verdict takes a late third card for the next coup's first.
            slot = message.get("slot")
            late = message["is"] == "Drawn" and slot in self._published
            self._hear([(None if late else slot, card)])

    def filmed(self, body: Body) -> None:
        """A hand's first two cards may lie in either order."""
        seen = [(box["slot"], box["card"]) for box in body["boxes"] if box["card"]]
        self._hear(seen + [(_PARTNER[slot], card) for slot, card in seen if slot in _PARTNER])

    def acted(self, body: Body) -> None:
        """A person may key a card, or move any that is on the table."""
        self._said.update([(None, card) for _, card in self._read])
        if card := body.get("card"):
            self._hear([(None, card)])

    def _hear(self, said: list[tuple[Slot | None, Card]]) -> None:
        self._latest = said
        self._said.update(said)

    def read(self, body: Body) -> None:
        if card := body["card"]:
            place = (body["slot"], card)
            if not (place in self._said or (None, card) in self._said or card in self._left_over):
                raise Breach("is altered, or its input is: no device or person gave that card")
            self._read.add(place)

    def published(self, body: Body, *, readings_hidden: bool) -> None:
        slot, card = body["slot"], body["card"]
        if card and (slot, card) not in self._read and not readings_hidden:
            raise Breach(f"is altered, or its reading is: no witness read that card as {slot}")
        self._published[slot] = card
        self.begun = True

    def removed(self, body: Body) -> None:
        del self._published[body["slot"]]

    def check_result(self, body: Body) -> Hands:
        hands = player, banker = hands_of(self._published)
        must_state(body, {"player": [*player], "banker": [*banker]}, "the cards dealt give")
        check_outcome(body, hands)
        return hands

    def clear(self) -> None:
        if self.begun:
            self._left_over = {card for slot, card in self._said if slot is None}
            self._said = set(self._latest)  # a card of the next coup can be what ends this one
        self._published, self._read, self.begun = {}, set(), False


def check_outcome(body: Body, hands: Hands) -> None:
    player, banker = hands
    if breach(player, banker) or len(player) > 3 or len(banker) > 3:
        raise Breach("is altered: its hands break the tableau")
    totals = total(player), total(banker)
    outcome = {
        "player_total": totals[0],
        "banker_total": totals[1],
        "winner": winner_of(*totals),
        "player_pair": is_pair(player),
        "banker_pair": is_pair(banker),
        "natural": is_natural(player) or is_natural(banker),
    }
    must_state(body, outcome, "its cards give")
