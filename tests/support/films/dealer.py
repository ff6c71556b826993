"""A dealer's ways with the cards, moment by moment. In millimetres, with the dealer at y=0."""

import random
from dataclasses import dataclass, replace

import numpy as np

from controller.game.tableau import HAND_OF, SLOTS, hands_of, lay_out, next_slot

RATE = 15  # frames a second
SPOTS = {  # x, y, degrees
    "player_3": (-252, 230, 90),
    "player_1": (-150, 230, 0),
    "player_2": (-62, 230, 0),
    "banker_1": (62, 230, 0),
    "banker_2": (150, 230, 0),
    "banker_3": (252, 230, 90),
}
SHOE, TUCKED, DISCARDS = (180, -90), (250, 60), (-300, -90)
SEATS = {"player": (-150, 640), "banker": (150, 640)}
WAYS = ("boxes", "fanned", "tight fan", "slid", "pushed", "resting", "tucked", "squeeze", "quick")


@dataclass(frozen=True)
class Lying:
    card: str
    x: float
    y: float
    degrees: float
    face_up: bool = True


@dataclass(frozen=True)
class Moment:
    cards: tuple[Lying, ...] = ()  # later ones on top
    fingers: tuple[tuple[float, float], ...] = ()  # of each hand in view


def coups(cards, count, seed):
    """In every third coup, a hand holds two equal cards."""
    rng, dealt = random.Random(seed), []
    while len(dealt) < count:
        six = rng.choices(sorted(cards), k=6)
        if len(dealt) % 3 == 1:
            one, other = rng.choice([(0, 2), (1, 3), (2, 4), (3, 5)])
            six[other] = six[one]
        dealt.append(lay_out(six))
        assert next_slot(*hands_of(dealt[-1])) is None
    return dealt


class Dealer:
    def __init__(self, way, seed=0):
        self._way, self._rng = way, random.Random(seed)
        self._table, self._resting = {}, ()
        self._pause = 0.45 if way == "quick" else 0.7

    def wait(self, seconds):
        for _ in range(round(seconds * RATE)):
            yield self._moment()

    def deal(self, coup):
        """One coup, and its clearing."""
        way, hidden = self._way, self._way in ("tucked", "squeeze")
        if way == "resting":
            self._resting = (SPOTS[self._rng.choice(SLOTS[4:])][:2],)
            yield from self.wait(2.5)
        for slot, card in coup.items():
            if self._resting and slot.endswith("3"):
                self._resting = ((-SPOTS[slot][0] / 2, 150),)
            squeezed = way == "squeeze" and slot.endswith("3") and self._rng.random() < 0.5
            yield from self._lay(slot, card, not ((hidden and slot in SLOTS[:4]) or squeezed))
            if squeezed:
                yield from self._squeeze_third(slot)
            if slot == "banker_2" and hidden:
                yield from self._open()
            if slot == "banker_2" and way == "pushed":
                for hand in SEATS:
                    yield from self._carry(self._hand(hand), (0, self._rng.uniform(40, 85)))
                    yield from self.wait(self._pause)
        self._resting = ()
        yield from self.wait(0.6)
        yield from self._sweep()
        yield from self.wait(0 if way == "quick" else 0.8)

    def _spot(self, slot):
        rng, held = self._rng, [self._table[s] for s in self._hand(HAND_OF[slot]) if s != slot]
        x, y, degrees = SPOTS[slot]
        if "fan" in self._way and held:
            step = rng.uniform(20, 26) if self._way == "tight fan" else rng.uniform(36, 48)
            x, y, degrees = held[-1].x + step, held[-1].y, 0
        elif self._way == "pushed" and held and rng.random() < 0.5:
            y = held[-1].y
        askew = 14 if self._way == "squeeze" else 5
        degrees += rng.uniform(-askew, askew) + rng.choice((0, 180))
        return x + rng.uniform(-2, 2), y + rng.uniform(-4, 4), degrees

    def _lay(self, slot, card, face_up):
        x, y, degrees = self._spot(slot)
        self._table[slot] = Lying(card, *SHOE, degrees, face_up)
        seconds = 1.1 if self._way == "slid" else 0.3
        yield from self._carry([slot], np.subtract((x, y), SHOE), seconds, reach=False)
        yield from self.wait(self._pause)

    def _open(self):
        away = {"banker": TUCKED} if self._way == "tucked" else SEATS
        homes = {slot: self._table[slot] for slot in SLOTS[:4]}
        for hand, (x, y) in away.items():
            first = self._table[f"{hand}_1"]
            yield from self._carry(self._hand(hand), (x - first.x, y - first.y))
        yield from self.wait(1.0)
        for hand in SEATS:
            slots = self._hand(hand)
            there, home = self._table[slots[0]], homes[slots[0]]
            if self._way == "squeeze":
                # They come back face up, either way round.
                cards = self._rng.sample([self._table[slot].card for slot in slots], 2)
                for slot, card in zip(slots, cards, strict=True):
                    self._table[slot] = replace(self._table[slot], card=card, face_up=True)
                if self._rng.random() < 0.5:  # and fanned
                    self._table[slots[1]] = replace(self._table[slots[1]], x=there.x + 40)
            if hand in away:
                yield from self._carry(slots, (home.x - there.x, home.y - there.y))
            for slot in slots:
                if not self._table[slot].face_up:
                    yield from self._carry([slot], (self._rng.uniform(-6, 6), 0), 0.15, turn=True)
            yield from self.wait(self._pause)

    def _squeeze_third(self, slot):
        home = self._table[slot]
        away = np.subtract(SEATS[HAND_OF[slot]], (home.x, home.y))
        yield from self._carry([slot], away)
        yield from self.wait(1.0)
        yield from self._carry([slot], -away, turn=True)
        yield from self.wait(self._pause)

    def _carry(self, slots, by, seconds=0.35, *, reach=True, turn=False):
        start = {slot: self._table[slot] for slot in slots}
        grip = np.mean([(one.x, one.y) for one in start.values()], axis=0)
        if reach:
            yield from self._move_fingers((grip[0], -40), grip)
        for done in _progress(seconds):
            x, y = np.multiply(by, done)
            for slot, one in start.items():
                self._table[slot] = replace(
                    one, x=one.x + x, y=one.y + y, face_up=one.face_up or turn
                )
            yield self._moment(np.add(grip, (x, y)))
        yield from self._move_fingers(grip + by, (grip[0] + by[0], -40))

    def _sweep(self):
        """From right to left, gathering the cards into a heap."""
        for done in _progress(0.6):
            edge = 290 - 560 * done
            self._table = {s: replace(one, x=min(one.x, edge)) for s, one in self._table.items()}
            yield self._moment((edge, 235))
        yield from self._carry(list(self._table), (0, -400), 0.25, reach=False)
        self._table = {}

    def _move_fingers(self, start, end):
        for done in _progress(0.2):
            yield self._moment(np.add(start, np.subtract(end, start) * done))

    def _hand(self, hand):
        return [slot for slot in SLOTS if slot in self._table and HAND_OF[slot] == hand]

    def _moment(self, fingers=None):
        # A resting hand is never quite still.
        hands = [
            (x + self._rng.gauss(0, 0.5), y + self._rng.gauss(0, 0.5)) for x, y in self._resting
        ]
        hands += [] if fingers is None else [tuple(fingers)]
        return Moment(tuple(self._table.values()), tuple(hands))


def _progress(seconds):
    """Slow at each end, as an arm moves."""
    return (1 - np.cos(np.linspace(0, np.pi, round(seconds * RATE) + 1)[1:])) / 2
