"""Which column of a table, or key of an object, holds what."""

import re
from collections.abc import Sequence
from functools import lru_cache

from controller.game.tableau import SLOTS
from controller.rehearsal.recordings.items import Unfit
from controller.rehearsal.recordings.words import squeezed

Columns = dict[str, int]  # a slot, a whole hand, `winner`, `side`, `shoe` or `table`: its position

MOST_COLUMNS = 256  # any further right are ignored

HANDS = ("player", "banker")
SECOND_WINNER = "result"  # of `outcome` and `result`, either may tell of somebody's bet

_HANDS = {"player": "player|punto|p|[闲閒閑]家?", "banker": "banker|banco|bank|b|[庄莊]家?"}
_NUMBERS = {1: "0?1|1st|first|one", 2: "0?2|2nd|second|two", 3: "0?3|3rd|third|three|draw"}
_CARD = "(?:hand)?(?:cards?|c|牌)?(?:number|no)?"

# Where a table has two columns for one thing, the earlier pattern wins.
_PATTERNS = [
    *(
        (f"{hand}_{at}", f"{_CARD}(?:(?:{who})s?{_CARD}(?:{nth})|(?:{nth}){_CARD}(?:{who})){_CARD}")
        for hand, who in _HANDS.items()
        for at, nth in _NUMBERS.items()
    ),
    *((hand, f"{hand}s?(?:cards|hand)") for hand in _HANDS),
    *(
        (hand, f"(?:{who})(?:cards?|hand|handcards|手?牌面?)|(?:cards|hand)(?:{who})")
        for hand, who in _HANDS.items()
    ),
    ("banker", "dealer(?:cards|hand)"),
    ("player", "player|[闲閒閑]家?"),
    ("banker", "banker|[庄莊]家?"),
    ("winner", "winner|winning(?:hand|side)|whowon|[赢贏]家|[胜勝]方"),
    ("winner", "outcome"),
    ("winner", "(?:game|coup|hand|round)?(?:result|outcome|winner)"),
    ("winner", "winners|outcomes|results|sequence|[结結]果"),
    ("winner", "win|won"),
    ("shoe", "shoe"),
    ("shoe", "shoe(?:number|num|no|nr|id|index)|靴[号號]?"),
    ("side", "side"),
    ("table", "table(?:number|num|no|nr|id)?|[桌台][号號]"),
    ("table", "tablename"),
]


@lru_cache(maxsize=1024)
def _pattern_of(header: str) -> int | None:
    word = squeezed(re.sub(r"\((?!\d\))[^()]*\)\s*$", "", header))
    fitting = (at for at, (_, pattern) in enumerate(_PATTERNS) if re.fullmatch(pattern, word))
    return next(fitting, None)


def meaning_of(header: str) -> str | None:
    pattern = _pattern_of(header[:80])
    return None if pattern is None else _PATTERNS[pattern][0]


def _named(headers: Sequence[str]) -> list[tuple[int, int]]:
    patterns = (_pattern_of(header[:80]) for header in headers[:MOST_COLUMNS])
    return sorted((pattern, at) for at, pattern in enumerate(patterns) if pattern is not None)


def weight(headers: Sequence[str]) -> int:
    """How many of a coup's six cards these would find. A title finds few or none."""
    names = set(map(meaning_of, headers[:MOST_COLUMNS]))
    return len(names.intersection(SLOTS)) or 2 * len(names.intersection(_HANDS))


def is_header(cells: Sequence[str]) -> bool:
    return weight(cells) >= 3


def names_winners(cells: Sequence[str]) -> bool:
    """A header with no cards. One word alone is as likely a title."""
    names = set(map(meaning_of, cells[:MOST_COLUMNS]))
    return bool(names & {"winner", "side"}) and sum(bool(cell.strip()) for cell in cells) > 1


def columns_of(place: str, headers: Sequence[str]) -> Columns:
    columns: Columns = {}
    earlier: dict[int, int] = {}
    for pattern, at in _named(headers):
        name = _PATTERNS[pattern][0]
        if earlier.setdefault(pattern, at) != at and name not in (*HANDS, "side", "table"):
            first = headers[earlier[pattern]]
            raise Unfit(place, f"the columns {first!r} and {headers[at]!r} both mean {name}")
        columns.setdefault(SECOND_WINNER if name == "winner" and name in columns else name, at)
    missing = [slot for slot in SLOTS if slot not in columns]
    if len(missing) == len(SLOTS):
        return columns
    if missing and missing != ["player_3", "banker_3"]:
        raise Unfit(place, f"the header has no column for {', '.join(missing)}")
    return {name: at for name, at in columns.items() if name not in _HANDS}
