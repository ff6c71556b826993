"""The ways in which people and readers write a card."""

RANKS = "A23456789TJQK"

_RANK_NAMES = {rank: rank for rank in RANKS} | {"10": "T"}
_SUIT_NAMES = {
    name: suit
    for suit, names in {"S": "S♠♤", "H": "H♥♡", "D": "D♦♢", "C": "C♣♧"}.items()
    for name in names
}

# In upper case. `1` is no ace here: on a wire, `1H` is what is left of `10H`.
CARD_NAMES: dict[str, str] = {
    name: rank + suit
    for rank_name, rank in _RANK_NAMES.items()
    for suit_name, suit in _SUIT_NAMES.items()
    for name in (rank_name + suit_name, suit_name + rank_name)
}

_ANY_NAME = CARD_NAMES | {
    name + mark: rank + "?" for name, rank in _RANK_NAMES.items() for mark in ("", "?")
}
_EMOJI_STYLE = "\N{VARIATION SELECTOR-15}\N{VARIATION SELECTOR-16}"
_IGNORED = str.maketrans("", "", _EMOJI_STYLE)


def parse_card(text: str) -> str | None:
    """`10h`, `Th`, `H10` and `10♥` are all `TH`. A bare rank has the suit `?`."""
    return _ANY_NAME.get(text) or _ANY_NAME.get(text.translate(_IGNORED).strip().upper())
