"""Cards and winners, as people and spreadsheets write them."""

import re
import reprlib
import unicodedata
from functools import lru_cache
from itertools import pairwise

from controller.game.cards import Card
from controller.rehearsal.recordings.items import Stated, Unfit
from firmware_protocol.names import parse_card

_POINT_VALUES = {"0": "0?", "0?": "0?", "1": "A?"}
_SPELT = {
    "ace": "A", "two": "2", "three": "3", "four": "4", "five": "5", "six": "6", "seven": "7",
    "eight": "8", "nine": "9", "ten": "T", "jack": "J", "queen": "Q", "king": "K",
    "spade": "S", "heart": "H", "diamond": "D", "club": "C", "of": "",
}  # fmt: skip
_SPELT_WORD = re.compile(rf"({'|'.join(_SPELT)})s?(?![a-z])")
_WHOLE_NUMBER = re.compile(r"(\d+)[.,]0+")
_PROSE = re.compile(r"[^\W\d]{3}|[\u3000-\u9fff]|#")
_TEN_AS_ZERO = re.compile(r"0(?=[^\W\d]$|[♠-♧])|(?<=^[^\W\d])0$|(?<=^[♠-♧])0$")
_SUIT = "[SHDC♠-♧]\ufe0f?"
_RANK = "(?:10|[02-9AJQKT])"
# The ways to cut a hand into cards, the commonest first.
_CUTS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"""[^\s,;|"'\[\]\u200b\ufeff]+""",
        r"""[^,;|/+&、"'\[\](){}]+""",
        r"[\w?♠-♧\ufe0f]+",
        r"[^_]+",
        rf"{_RANK}{_SUIT}|\S",
        rf"{_SUIT}{_RANK}|\S",
    )
]
_RANK_AND_SUIT = re.compile(r"""[(\[]\W?(\w+)\W?, ?['"]?([^\s,'"()\[\]]+)['"]?[)\]]""")
_SHOE_CHANGES = re.compile(
    r".*shuffl.*|(?:new|next|start|end|change)(?:of)?shoe\d*|shoe(?:start|end|chang).*"
    r"|[换換新]靴|洗牌"
)
_BLANKS = {"", "n/a", "#n/a", "na", "nan", "none", "null", "nil", "\\n"}

_WINNERS: dict[Stated, tuple[str, ...]] = {
    "player": ("p", "player", "punto", "闲", "閒", "閑"),
    "banker": ("b", "bank", "banker", "banco", "庄", "莊"),
    "tie": ("t", "tie", "tied", "draw", "push", "egalite", "égalité", "和"),
    "aborted": ("void", "voided", "aborted", "cancelled", "canceled", "misdeal"),
}
_WINNER_OF = {
    word + ending: winner
    for winner, words in _WINNERS.items()
    for word in words
    for ending in ("", "win", "wins", "won", "家", "局", "赢", "贏", "胜", "勝", "家赢", "家贏")
}
CODED = "programs give winners different numbers, so change them to B, P and T"


def squeezed(text: str) -> str:
    """Letters and digits only, in lower case."""
    return re.sub(r"[\W_]+", "", text.casefold())


@lru_cache(maxsize=1024)
def tidy(cell: str) -> str:
    """A cell without what spreadsheets add; empty for any of the ways to write nothing."""
    text = unicodedata.normalize("NFKC", cell).strip().strip("=\"'\u200b\ufeff").strip()
    if text.casefold().strip("-–—.") in _BLANKS:
        return ""
    number = _WHOLE_NUMBER.fullmatch(text)
    return number[1] if number else text


@lru_cache(maxsize=1024)
def card_in(word: str) -> Card | None:
    if card := _POINT_VALUES.get(word) or parse_card(_TEN_AS_ZERO.sub("T", word)):
        return card
    short = _SPELT_WORD.sub(lambda spelt: _SPELT[spelt[1]], word.casefold())
    card = parse_card(re.sub(r"[\s_-]+", "", short))
    # "-5" and "1 0" are no bare ranks.
    return card if card and (card[1] != "?" or word.isalpha()) else None


def card_at(place: str, word: str) -> Card:
    if card := card_in(word):
        return card
    raise Unfit(place, f"{reprlib.repr(word)} is not a card; write AS, 10h, H10, 10♥ or a rank")


@lru_cache(maxsize=64)
def winner_in(text: str) -> Stated | None:
    return _WINNER_OF.get(squeezed(text))


def winner_at(place: str, text: str) -> Stated | None:
    if text and winner_in(text) is None:
        why = f"; {CODED}" if text.lstrip("-").isdigit() else ""
        raise Unfit(place, f"the winner {reprlib.repr(text)} is not player, banker or tie{why}")
    return winner_in(text)


def is_marker(text: str) -> bool:
    """Whether it says that the shoe changes here."""
    return bool(_SHOE_CHANGES.fullmatch(squeezed(text[:80])))


def words_in(text: str) -> list[str]:
    """A list of cards, cut at whatever sets them apart."""
    return _CUTS[0].findall(text)


def hand_in(cell: str) -> list[str]:
    """A hand's cards, cut in the first way that leaves nothing else."""
    text = unicodedata.normalize("NFKC", cell).strip().lstrip("=")
    if not tidy(text) or re.fullmatch(r"\d\.0", text):
        return [text[0]] if tidy(text) else []
    text = _RANK_AND_SUIT.sub(_as_one_card, text)
    cuts = ([word.strip() for word in cut.findall(text) if word.strip()] for cut in _CUTS)
    for words in cuts:
        hand = [tidy(word) for word in words[:2]] + [*filter(None, map(tidy, words[2:]))]
        # Bare digits run together, as in "109", could be cut in several ways.
        if all(map(card_in, hand)) and not (len(hand) > 1 and text.isdigit()):
            return hand
    return words_in(text)


def _as_one_card(pair: re.Match[str]) -> str:
    """Programs print a card as `('K', 'Hearts')`."""
    card = card_in(f"{pair[1]} {pair[2]}")
    return card if card and card[1] != "?" else pair[0]


def is_prose(words: list[str]) -> bool:
    """Such as "Table 3, shoe 7" or "Total 80". Mistyped cards must never pass for it."""
    cards = [card_in(word) for word in words]
    return (
        any(_PROSE.search(word) and not card_in(word) and word.upper() != "CUT" for word in words)
        and not any(card and card[1] != "?" for card in cards)
        and not any(first and second for first, second in pairwise(cards))
    )
