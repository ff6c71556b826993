"""From a picture to the cards in it."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from controller.game.cards import DECK, Card
from controller.vision.reading import grouping, verdict
from controller.vision.reading.deck import Deck
from controller.vision.reading.grouping import Corners
from controller.vision.reading.index import Picture, Pyramid, moved
from controller.vision.reading.networks import NO_INDEX, Classifier, Finder
from controller.vision.reading.search import search
from controller.vision.reading.verdict import Evidence

# Slightly different cuts of the same index. A reading that they upset is not to be trusted.
_NUDGES = np.array(
    [
        [0, 0, 0, 0, 0, 0],
        [0.08, -0.06, 0.04, 0.06, 0.08, -0.04],
        [-0.08, 0.06, 0.04, -0.06, -0.08, 0.04],
        [0.1, 0.04, -0.05, 0, -0.04, 0],
    ]
)


@dataclass(frozen=True)
class Finding:
    """One physical card. `card` is None when the reader is unsure; `guesses` are best first."""

    card: Card | None
    guesses: tuple[Card, ...]
    centre: tuple[float, float]


@dataclass
class _Seen:
    corners: Corners
    evidence: list[Evidence]
    card: Card | None


class Reader:
    """Not for two threads at once: the networks keep their working buffers."""

    def __init__(self, deck: Deck | None = None) -> None:
        self.deck = Deck() if deck is None else deck
        self._finder = Finder()
        self._classifier = Classifier()

    def read(self, image: Picture) -> list[Finding]:
        """The face-up cards in a BGR picture, from left to right."""
        findings = []
        for seen in self._see(Pyramid(image)):
            likeliest = np.argsort(-verdict.chances(seen.evidence))[:3]
            x, y = grouping.centre(seen.corners).tolist()
            findings.append(Finding(seen.card, tuple(DECK[at] for at in likeliest), (x, y)))
        return sorted(findings, key=lambda finding: finding.centre)

    def enrol(self, image: Picture, cards: Iterable[Card]) -> list[Card]:
        """Learn from a picture that shows `cards`, in any order. Returns those learnt."""
        pyramid = Pyramid(image)
        seen, cards = self._see(pyramid), list(cards)
        fits = [
            (float(verdict.chances(one.evidence)[DECK.index(card)]), at, label)
            for at, one in enumerate(seen)
            for label, card in enumerate(cards)
            if card in DECK and one.card in (None, card)
        ]
        matched: dict[int, int] = {}
        for chance, at, label in sorted(fits, reverse=True):
            if chance > 0.1 and label not in matched and at not in matched.values():
                matched[label] = at
                for corner, evidence in zip(seen[at].corners, seen[at].evidence, strict=True):
                    if evidence.chances[DECK.index(cards[label])] >= chance / 2:
                        self.deck.add(cards[label], pyramid.patch(corner.pose))
        return [cards[label] for label in sorted(matched)]

    def _see(self, pyramid: Pyramid) -> list[_Seen]:
        groups = grouping.group(search(pyramid, self._finder, self._classifier))
        cards: list[_Seen] = []
        for corners in sorted(groups, key=len, reverse=True):
            seen = self._judge(pyramid, corners)
            if seen.card is None and min(one.look.ranks[NO_INDEX] for one in corners) > 0.2:
                continue
            if not any(
                seen.card is not None
                and seen.card == other.card
                and grouping.may_be_one_card(corners, other.corners)
                for other in cards
            ):
                cards.append(seen)
        return cards

    def _judge(self, pyramid: Pyramid, corners: Corners) -> _Seen:
        likenesses = [self.deck.likeness(pyramid.patch(one.pose)) for one in corners]
        evidence = [
            Evidence([one.look], likeness)
            for one, likeness in zip(corners, likenesses, strict=True)
        ]
        if verdict.sure_card(evidence) is None:
            evidence = [
                Evidence(
                    self._classifier.look([pyramid.patch(moved(one.pose, by)) for by in _NUDGES]),
                    likeness,
                )
                for one, likeness in zip(corners, likenesses, strict=True)
            ]
        return _Seen(corners, evidence, verdict.sure_card(evidence))
