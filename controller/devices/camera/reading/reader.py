"""From a picture to the cards in it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import compress
from statistics import median

import numpy as np

from controller.devices.camera.reading import grouping, pips, verdict
from controller.devices.camera.reading.colour import has_colour
from controller.devices.camera.reading.deck import Deck
from controller.devices.camera.reading.grouping import Corners
from controller.devices.camera.reading.index import Floats, Picture, Pyramid, moved, pitch
from controller.devices.camera.reading.networks import NO_INDEX, Classifier, Finder
from controller.devices.camera.reading.search import search
from controller.game.cards import DECK, Card

# In the pixels of the finder's picture.
_FINDABLE_PITCH, _EASY_PITCH = 5.5, 10.0
_COULD_BE = 0.1
_UNLIT = 0.2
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
    corners: Corners = field(default_factory=list, compare=False, repr=False)
    legible: float = 1.0  # the chance that its best corner is a whole index


@dataclass(frozen=True)
class _Seen:
    corners: Corners
    chances: Floats  # a row a corner
    card: Card | None

    @property
    def witnesses(self) -> Corners:
        if self.card is None:
            return []
        return list(compress(self.corners, verdict.supporting(self.chances, self.card)))


class Reader:
    """Not for two threads at once: the networks keep their working buffers."""

    def __init__(self, deck: Deck | None = None) -> None:
        self.deck = Deck() if deck is None else deck
        self._finder = Finder()
        self._classifier = Classifier()

    def read(
        self, image: Picture, card_length: float | None = None, *, in_colour: bool | None = None
    ) -> list[Finding]:
        """The face-up cards in a BGR picture, from left to right.

        `card_length`, in pixels, is for an overhead camera, and shortens the search. `in_colour`
        is for a part of a picture, which may show only black cards on a grey table.
        """
        in_colour = has_colour(image) if in_colour is None else in_colour
        findings = []
        for seen in self._see(Pyramid(image), card_length):
            guesses = tuple(DECK[at] for at in np.argsort(-seen.chances.sum(axis=0))[:3])
            x, y = grouping.centre(seen.corners).tolist()
            card, legible = seen.card if in_colour else None, float(seen.chances.sum(axis=1).max())
            findings.append(Finding(card, guesses, (x, y), seen.corners, legible))
        return sorted(findings, key=lambda finding: finding.centre)

    def enrol(self, image: Picture, cards: Iterable[Card]) -> list[Card]:
        """Learn from a picture that shows `cards`, in any order. Returns those learnt.

        A label is given only to a card that could well be it, so a slip teaches nothing wrong.
        """
        pyramid = Pyramid(image)
        seen, labels = self._see(pyramid), [card for card in cards if card in DECK]
        fits = [
            (float(one.chances[:, DECK.index(card)].max()), at, label)
            for at, one in enumerate(seen)
            for label, card in enumerate(labels)
            if one.card in (None, card)
        ]
        matched: dict[int, int] = {}
        for chance, at, label in sorted(fits, reverse=True):
            if chance > _COULD_BE and label not in matched and at not in matched.values():
                matched[label] = at
                each = seen[at].chances[:, DECK.index(labels[label])]
                for corner in compress(seen[at].corners, each > chance / 2):
                    self.deck.add(labels[label], pyramid.patch(corner.pose))
        return [labels[label] for label in sorted(matched)]

    def _see(self, pyramid: Pyramid, card_length: float | None = None) -> list[_Seen]:
        cards: list[_Seen] = []
        for scale, sightings in search(pyramid, self._finder, self._classifier, card_length):
            cards = [
                self._judge(pyramid, corners)
                for corners in grouping.group(sightings, card_length)
                if _is_a_card(corners)
            ]
            if not _finer_would_help(cards, scale):
                break
        return _doubt_the_unlit(_counted_once(cards, card_length))

    def _judge(self, pyramid: Pyramid, corners: Corners) -> _Seen:
        enrolled = bool(self.deck.known)
        likenesses = [
            self.deck.likeness(pyramid.patch(one.pose)) if enrolled else None for one in corners
        ]
        looks = [[one.look] for one in corners]
        chances = np.array(list(map(verdict.corner_chances, looks, likenesses)))
        if not verdict.is_plain(chances):
            looks = [
                self._classifier.look([pyramid.patch(moved(one.pose, by)) for by in _NUDGES])
                for one in corners
            ]
            chances = np.array(list(map(verdict.corner_chances, looks, likenesses)))
        card = verdict.sure_card(chances)
        doubted = card is None and verdict.is_black_with_pips(chances)
        if doubted and (suit := pips.black_suit(pyramid, corners)):
            chances = verdict.with_pips(chances, suit)
            card = verdict.sure_card(chances)
        return _Seen(corners, chances, card)


def _is_a_card(corners: Corners) -> bool:
    """As against one stray mark, which is not worth a dealer's attention."""
    looks = [one.look for one in corners]
    return len(looks) > 1 or looks[0].ranks[NO_INDEX] < 0.02 or looks[0].chances.max() > 0.6


def _counted_once(cards: list[_Seen], card_length: float | None) -> list[_Seen]:
    """A stray mark, taken for a corner, can keep the true corners of one card apart."""
    kept: list[_Seen] = []
    for seen in sorted(cards, key=lambda seen: -len(seen.witnesses)):
        twins = (other for other in kept if seen.card and other.card == seen.card)
        both = (seen.witnesses + twin.witnesses for twin in twins)
        if all(len(grouping.group(corners, card_length)) > 1 for corners in both):
            kept.append(seen)
    return kept


def _doubt_the_unlit(cards: list[_Seen]) -> list[_Seen]:
    """A card far fainter than the rest is a reflection, or lies away from the table's light."""
    contrasts = [max(one.contrast for one in seen.corners) for seen in cards]
    return [
        seen if contrast > _UNLIT * max(contrasts) else replace(seen, card=None)
        for seen, contrast in zip(cards, contrasts, strict=True)
    ]


def _finer_would_help(cards: list[_Seen], scale: float) -> bool:
    pitches = [pitch(one.pose) for seen in cards if seen.card for one in seen.corners]
    whole = all(seen.card and len(seen.corners) > 1 for seen in cards)
    return not pitches or median(pitches) * scale < (_FINDABLE_PITCH if whole else _EASY_PITCH)
