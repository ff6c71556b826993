"""Gives each card on the felt its place in a hand. Pure: no picture and no clock.

A card is known by its value, so a hand may be fanned, pushed or lifted. A new card takes the first
free place. The order of a hand's first two cards changes no result, but which card is the third
does: where that cannot be told, the cards are reported as unsure.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from typing import Literal

from controller.devices.camera.areas import HANDS, SLOTS_OF, Areas, crosswise
from controller.devices.camera.layout import Point
from controller.game.cards import Card
from controller.game.felt import Box, Felt
from controller.game.tableau import HAND_OF, SLOTS, Hand, Slot, hands_of, next_slot

# Lengths are in cards, between centres or from a hand's boxes.
SAME_SPOT = 0.15
NEAR = 0.45
BESIDE = 1.2
REACH_OF_FACES = 0.75
REACH_OF_BACKS = 0.15  # the shoe, the discards and a tucked hand are all backs
MOST_GUESSES = 3

# What lies where a card was: felt, other cards, or something that could be hiding it.
Cover = Literal["bare", "cards", "hidden"]


@dataclass(frozen=True)
class Seen:
    """A card that lies still. `card` is set only when the reader is sure of it."""

    face: Literal["down", "up"]
    centre: Point
    lengthwise: Point | None = None  # the direction of its long side, if that shows
    card: Card | None = None
    guesses: tuple[Card, ...] = ()
    alone: bool = True  # it touches no hand and no other card


@dataclass(frozen=True)
class Sight:
    cards: Sequence[Seen]
    awaited: Sequence[Point]  # what may be cards, and will be in `cards` in a moment if so
    cover: Callable[[Seen], Cover]


@dataclass
class _Place:
    seen: Seen  # as last seen, with the best that has been known of its value
    state: Literal["seen", "hidden", "gone"] = "seen"
    rivals: tuple[Card, ...] = ()  # if its order is in doubt: the cards that could be in this place


class Hands:
    def __init__(self, areas: Areas, felt: Felt) -> None:
        """`felt` is what was last reported."""
        self.areas = areas
        self.crowded = False  # a hand has a fourth card, for which there is no place
        self._places = {
            box.slot: _Place(Seen(box.face, areas.centre(box.slot), None, box.card, box.guesses))
            for box in felt.boxes
        }
        self._told = felt
        self._overtaken: set[Hand] = set()
        self._strayed: set[Card] = set()  # missed from one hand while its like lay by the other

    def lying(self, *states: str) -> dict[Slot, Seen]:
        return {slot: place.seen for slot, place in self._places.items() if place.state in states}

    def box(self, slot: Slot) -> Box:
        seen, rivals = self._places[slot].seen, self._places[slot].rivals
        if rivals:
            return Box(slot, "up", None, rivals)
        return Box(slot, seen.face, seen.card, () if seen.card else seen.guesses)

    def see(self, sight: Sight, *, afresh: bool = False) -> list[Felt]:
        """What to report, in order. `afresh` reports the felt even if it has not changed."""
        felts = []
        before = {slot: place.seen for slot, place in self._places.items()}
        new = self._recognise(sight)
        if new and self._was_cleared(new):
            # A quick dealer lays the next card before the felt has been seen bare.
            felts += [Felt(())] if self._told.boxes else []
            self._forget()
            new = self._recognise(sight)
        self.crowded = False
        if not (self._is_complete(before) and self._is_being_swept()):
            new = self._without_strays(new, sight)
            for hand in HANDS:
                if not any(self._hand_at(point) == hand for point in sight.awaited):
                    self._admit(hand, [seen for seen in new if self._hand_of(seen) == hand])
        self._note_overtaking()
        lying = self.lying("seen", "hidden")
        felt = Felt(tuple(self.box(slot) for slot in SLOTS if slot in lying))
        if felts or afresh or felt != self._told:
            felts.append(felt)
        self._told = felt
        if not lying and any(place.seen.face == "up" for place in self._places.values()):
            self._forget()
        return felts

    def _forget(self) -> None:
        self._places.clear()
        self._overtaken.clear()
        self._strayed.clear()

    def _recognise(self, sight: Sight) -> list[Seen]:
        """Finds the cards that have a place already. Returns the others that lie in an area."""
        missing, cards = dict(self._places), list(sight.cards)
        for place in missing.values():
            place.state = "hidden" if sight.cover(place.seen) == "hidden" else "gone"
        # Twice, since a card beyond the boxes is known by those that have been found beside it.
        for is_it in (self._is_same, self._is_same, self._is_on_its_spot, self._is_moved):
            pairs = [
                (self.areas.apart(place.seen.centre, seen.centre), slot, seen)
                for slot, place in missing.items()
                for seen in cards
                if is_it(slot, seen)
            ]
            for _, slot, seen in sorted(pairs, key=lambda pair: pair[0]):
                if slot in missing and seen in cards:
                    cards.remove(seen)
                    _update(missing.pop(slot), seen)
        for slot, place in missing.items():
            # A card under the others of its hand is still there.
            covered = place.seen.face == "up" and sight.cover(place.seen) == "cards"
            if covered and any(HAND_OF[other] == HAND_OF[slot] for other in self.lying("seen")):
                place.state = "hidden"
        return [seen for seen in cards if self._hand_of(seen)]

    def _is_same(self, slot: Slot, seen: Seen) -> bool:
        known = self._places[slot].seen
        if seen.card is None or seen.card != known.card:
            return False
        near = self.areas.apart(known.centre, seen.centre) < NEAR
        return near or HAND_OF[slot] in (self._nearest(seen.centre), self._hand_of(seen))

    def _is_on_its_spot(self, slot: Slot, seen: Seen) -> bool:
        """Turned over, read at last, no longer legible, or changed for another card."""
        place = self._places[slot]
        known, apart = place.seen, self.areas.apart(place.seen.centre, seen.centre)
        if known.card and seen.card:
            # The table hears of both values, and asks.
            return apart < SAME_SPOT and not _lie_crosswise(known, seen) and self._others_stay(slot)
        return apart < NEAR and _could_be(known, seen)

    def _is_moved(self, slot: Slot, seen: Seen) -> bool:
        """A card that cannot be read is one that has a place, sooner than a new one."""
        place = self._places[slot]
        if seen.card or self._hand_of(seen) != HAND_OF[slot] or not _could_be(place.seen, seen):
            return False
        if place.state == "hidden":
            return self.areas.apart(place.seen.centre, seen.centre) < 2 * NEAR
        return place.seen.face == "up"

    def _others_stay(self, slot: Slot) -> bool:
        return any(other != slot for other in self.lying("seen"))

    def _was_cleared(self, new: Sequence[Seen]) -> bool:
        faces = [place for place in self._places.values() if place.seen.face == "up"]
        if not faces or self.lying("hidden"):
            return False
        staying = self.lying("seen")
        # The next coup's first card may be the twin of one of the last coup's.
        twin = (
            self._is_complete({slot: place.seen for slot, place in self._places.items()})
            and [HAND_OF[slot] for slot in staying] == ["player"]
            and [self._hand_of(seen) for seen in new] == ["banker"]
            and not any(seen.card == place.seen.card for seen in new for place in faces)
        )
        return not staying or twin

    def _is_complete(self, lying: dict[Slot, Seen]) -> bool:
        cards = {slot: seen.card for slot, seen in lying.items() if seen.card}
        whole = bool(self._places) and len(cards) == len(lying) and cards.keys() >= {*SLOTS[:4]}
        return whole and next_slot(*hands_of(cards)) is None

    def _is_being_swept(self) -> bool:
        """Gathered cards pause in either area. But a hand may be put right, card for card."""
        return bool(self.lying("hidden", "gone"))

    def _without_strays(self, new: list[Seen], sight: Sight) -> list[Seen]:
        """A card that is pushed over the line stays in its hand, and is not the other's third."""
        kept = list(new)
        for slot, old in self.lying("hidden", "gone").items():
            [other] = set(HANDS) - {HAND_OF[slot]}
            arrived = [seen for seen in kept if self._hand_of(seen) == other]
            like = next((seen for seen in arrived if _values(seen)[:1] == (old.card,)), None)
            if not (like and old.card and self._was_due(slot)):
                continue
            *first_two, third = SLOTS_OF[other]
            cover = sight.cover(old)
            opening = len(arrived) <= sum(self._is_free(one, arrived) for one in first_two)
            if opening and cover != "bare":
                continue
            if cover != "hidden":  # an arm will move, and show whether there are two
                self._strayed.add(old.card)
            if cover != "cards" and not self.areas.in_box(third, like.centre):
                kept.remove(like)
                self._places[slot].state = "hidden"
        return kept

    def _was_due(self, slot: Slot) -> bool:
        """As against a card that may have been misdealt, and be on its way to the right hand."""
        if not self._places.keys() >= {*SLOTS[:4]}:
            return False
        if slot in SLOTS[:4]:
            return True
        earlier = {s: p.seen for s, p in self._places.items() if SLOTS.index(s) < SLOTS.index(slot)}
        known = {one: seen.card for one, seen in earlier.items() if seen.card}
        if len(known) < len(earlier):
            return all(seen.face == "up" for seen in earlier.values())
        return next_slot(*hands_of(known)) == slot

    def _note_overtaking(self) -> None:
        """A hand with one card, when the other has gone on, may have one that was never seen."""
        up = [HAND_OF[slot] for slot, place in self._places.items() if place.seen.face == "up"]
        if up.count("player") == 1 and up.count("banker") >= 2:
            self._overtaken.add("player")
        if up.count("banker") == 1 and up.count("player") == 3:
            self._overtaken.add("banker")

    def _admit(self, hand: Hand, new: list[Seen]) -> None:
        if not (new := self._credible(hand, new)):
            return
        for seen in new:
            if seen.card not in self._strayed:
                self._release_from_other_hand(hand, seen)
        *first_two, third = SLOTS_OF[hand]
        free = [slot for slot in SLOTS_OF[hand] if self._is_free(slot, new)]
        if len(new) > len(free):
            self.crowded = True
            return
        # A card that is away may have been changed for the new one.
        away = any(slot in self.lying("gone") and slot not in free for slot in SLOTS_OF[hand])
        last = self._third_among(hand, new) if third in free else None
        if last:
            new.remove(last)
            free.remove(third)
            self._lay(third, last)
        in_doubt = away or (len(new) > 1 and free[: len(new)][-1] == third)
        rivals = tuple(dict.fromkeys(card for seen in new for card in _values(seen)))
        if len(new) > 1 and len({seen.card for seen in new}) == 1 and not away:
            in_doubt = False  # equal cards, or none that is read yet
        for slot, seen in self._nearest_places(new, free):
            unseen_before = (
                hand in self._overtaken
                and slot in first_two
                and not self.areas.in_box(slot, seen.centre)
            )
            self._lay(slot, seen)
            if (in_doubt or unseen_before) and seen.face == "up":
                own_first = dict.fromkeys((*_values(seen)[:1], *rivals))
                self._places[slot].rivals = tuple(own_first)[:MOST_GUESSES]

    def _lay(self, slot: Slot, seen: Seen) -> None:
        """A third card that may be one from the other hand is left to the dealer."""
        strayed = slot not in SLOTS[:4] and self._strayed.intersection(_values(seen)[:1])
        self._places[slot] = _Place(seen, rivals=_values(seen) if strayed else ())

    def _credible(self, hand: Hand, new: list[Seen]) -> list[Seen]:
        """Part of a shape, with no index, may be a fingertip. It is never taken as a third card."""
        plain = [seen for seen in new if seen.alone or _values(seen)]
        room = sum(self._is_free(slot, new) for slot in SLOTS_OF[hand][:2]) - len(plain)
        return plain + [seen for seen in new if seen not in plain][: max(0, room)]

    def _release_from_other_hand(self, hand: Hand, seen: Seen) -> None:
        """A misdealt card gives up its place when it is moved to the right hand."""
        for slot, old in self.lying("gone").items():
            if HAND_OF[slot] != hand and seen.card and old.card == seen.card:
                del self._places[slot]
                return

    def _is_free(self, slot: Slot, new: Sequence[Seen]) -> bool:
        """Never filled, or its card was taken up unread and may be one of these."""
        place = self._places.get(slot)
        if place is None:
            return True
        if place.state == "seen" or place.seen.card:
            return False
        if place.state == "hidden":
            return place.seen.face == "down" and all(seen.face == "up" for seen in new)
        return any(_could_be(place.seen, seen) for seen in new)

    def _third_among(self, hand: Hand, new: Sequence[Seen]) -> Seen | None:
        """The card that the dealer has laid as a third: sideways, or by itself in the third box."""
        first, _, third = SLOTS_OF[hand]
        upright = self.areas.lengthwise(first)
        others = [seen for slot, seen in self.lying("seen").items() if HAND_OF[slot] == hand]
        marked_sideways = crosswise(self.areas.lengthwise(third), upright)
        full = len(new) + len(others) == 3
        sideways = [s for s in new if s.lengthwise and crosswise(s.lengthwise, upright)]
        for seen in new:
            if self.areas.in_box(third, seen.centre):
                if marked_sideways and seen in sideways:
                    return seen
                if seen.alone and (full or (others and not marked_sideways)):
                    return seen
        return sideways[0] if full and len(sideways) == 1 else None

    def _nearest_places(self, new: list[Seen], free: list[Slot]) -> Iterable[tuple[Slot, Seen]]:
        """The first free places, shared out by where the cards lie."""
        # A face may come back to either place from which a back was taken.
        opened = [slot for slot in free if slot in self._places and not slot.endswith("3")]
        if len(opened) < len(new) or any(seen.face == "down" for seen in new):
            opened = free[: len(new)]

        def distance(slots: tuple[Slot, ...]) -> float:
            spots = (
                self._places[slot].seen.centre if slot in self._places else self.areas.centre(slot)
                for slot in slots
            )
            return sum(self.areas.apart(a, b.centre) ** 2 for a, b in zip(spots, new, strict=True))

        return zip(min(permutations(opened, len(new)), key=distance), new, strict=True)

    def _nearest(self, point: Point) -> Hand:
        return min(HANDS, key=lambda hand: self.areas.beyond(hand, point))

    def _hand_of(self, seen: Seen) -> Hand | None:
        return self._hand_at(seen.centre, REACH_OF_FACES if seen.face == "up" else REACH_OF_BACKS)

    def _hand_at(self, point: Point, reach: float = REACH_OF_FACES) -> Hand | None:
        """By the boxes; outside them, by the cards that it lies beside, as in a pushed hand."""
        nearest = self._nearest(point)
        beyond = self.areas.beyond(nearest, point)
        beside = [
            (apart, HAND_OF[slot])
            for slot, seen in self.lying("seen").items()
            if (apart := self.areas.apart(seen.centre, point)) < BESIDE
        ]
        if beyond > 0 and beside and (reach > REACH_OF_BACKS or min(beside)[0] < 2 * NEAR):
            return min(beside)[1]
        return nearest if beyond < reach else None


def _update(place: _Place, seen: Seen) -> None:
    known = place.seen
    place.state = "seen"
    if seen.card or known.face == "down" or not (known.card or known.guesses):
        place.seen = seen
    else:  # changing guesses are not news, and a card once read stays read
        place.seen = replace(seen, face="up", card=known.card, guesses=known.guesses)


def _values(seen: Seen) -> tuple[Card, ...]:
    return (seen.card,) if seen.card else seen.guesses


def _could_be(known: Seen, seen: Seen) -> bool:
    if known.face == "up" and seen.face == "down":
        return not (seen.alone and _values(known))  # a strip of a court card can pass for a back
    one, other = _values(known), _values(seen)
    return not (one and other) or bool({*one} & {*other})


def _lie_crosswise(one: Seen, other: Seen) -> bool:
    return bool(one.lengthwise and other.lengthwise and crosswise(one.lengthwise, other.lengthwise))
