"""A shoe as text: its cards in the order drawn."""

import re
from collections.abc import Iterable, Iterator

from controller.game.cards import Card
from controller.rehearsal.recordings.items import Burn, Cut, Draw, Item, NewShoe, Unfit
from controller.rehearsal.recordings.words import card_at, is_prose, words_in

MOST_BURNT = 416

_BURN = re.compile(r"""[\s,;"\ufeff]*burn(?:t|ed|s)?(?:[ _]cards?)?\s*(?::|\b)""", re.IGNORECASE)


def read_text(lines: Iterable[str]) -> Iterator[Item]:
    burnt: list[Card] = []
    shoe_at: str | None = None  # where a shoe began whose first card is still to come
    dealing = cut = False
    for number, line in enumerate(lines, 1):
        place, text = f"line {number}", line.partition("#")[0]
        burn = _BURN.match(text)
        words = words_in(text[burn.end() :] if burn else text)
        if burn:
            shoe_at = shoe_at or place
            burnt += [card_at(place, word) for word in words[: MOST_BURNT + 1]]
            if len(burnt) > MOST_BURNT:
                raise Unfit(place, f"more than {MOST_BURNT} cards are burnt")
        elif words and (dealing or shoe_at or not is_prose(words)):
            if shoe_at or not dealing:
                yield (opening := _after_burn(shoe_at or place, burnt, dealing and not cut))
                cut = cut and isinstance(opening, Burn)
            burnt, shoe_at, dealing = [], None, True
            for word in words:
                if word.upper() == "CUT":
                    cut = True
                    yield Cut(place)
                else:
                    yield Draw(place, card_at(place, word))
    if shoe_at:
        yield _after_burn(shoe_at, burnt, dealing and not cut)


def _after_burn(place: str, burnt: list[Card], mid_shoe: bool) -> Burn | NewShoe:
    """An opening burn by first card is never one card alone."""
    return Burn(place, burnt[0]) if mid_shoe and len(burnt) == 1 else NewShoe(place, tuple(burnt))
