"""Coups as JSON: a table's own events, or another system's rounds, however they are wrapped."""

import json
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from controller.rehearsal.recordings.columns import HANDS, columns_of, is_header, meaning_of
from controller.rehearsal.recordings.items import MOST_LINE, Item, Unfit
from controller.rehearsal.recordings.rows import END_OF_SHOE, Fields, read_fields
from controller.rehearsal.recordings.winners import refuse_codes, run_in
from controller.rehearsal.recordings.words import card_in, squeezed, tidy

MOST_DEPTH = 16

_CARD_KEYS = ("cardname", "card", "name", "code")
_RANK_KEYS = ("rank", "face", "value", "number")
_KIND_KEYS = ("type", "event", "eventtype", "action", "marker")
_A_COUP = re.compile(r".*result.*|coup|round|hand|game|baccarat.*")
_SHOE_CHANGES = re.compile(
    r".*shuffl.*|(?:new|start|end|change)(?:of)?shoe|shoe(?:start|end|chang).*"
)


def parse_json(text: str, first_line: int) -> object:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise Unfit(f"line {first_line + error.lineno - 1}", f"bad JSON: {error.msg}") from None
    except (RecursionError, ValueError):
        raise Unfit(f"line {first_line}", "bad JSON: too deep, or a number too long") from None


def read_json(lines: Iterable[str]) -> Iterator[Item]:
    """One document, or one on each line."""
    numbered = enumerate(lines, 1)
    written = ((number, line) for number, line in numbered if line.strip())
    opening = list(islice(written, 2))
    if len(opening) == 2 and re.fullmatch(r"\s*(\{.*\}|\[.*\])\s*", opening[0][1]):
        documents = ((n, parse_json(line.rstrip(), n)) for n, line in chain(opening, written))
        found = (_found(f"line {n}", document, 0) for n, document in documents)
        yield from read_fields(chain.from_iterable(found))
    elif opening:
        text, size = [], 0
        for number, line in chain(opening, numbered):
            text.append(line if size else "\n" * (number - 1) + line)
            if (size := size + len(line)) > MOST_LINE:
                raise Unfit(None, f"it is over {MOST_LINE:,} characters; save it as JSON Lines")
        document = parse_json("".join(text).rstrip(), 1)
        place = "" if isinstance(document, list) else f"line {opening[0][0]}"
        yield from read_fields(_found(place, document, 0))


def _found(place: str, value: object, depth: int) -> Iterator[Fields]:
    if depth > MOST_DEPTH:
        raise Unfit(place, f"the JSON is nested over {MOST_DEPTH} deep")
    if isinstance(value, dict):
        yield from _in_object(place, value, depth)
    elif isinstance(value, list) and any(isinstance(inner, dict | list) for inner in value):
        for at, inner in enumerate(value, 1):
            if isinstance(inner, list):
                yield place, END_OF_SHOE
            yield from _found(f"{place}{', ' * bool(place)}item {at}", inner, depth + 1)
    else:
        for word in value if isinstance(value, list) else [value]:
            if isinstance(value, list) and isinstance(word, int):
                refuse_codes([" ".join(map(str, value[:100]))])
            yield place or "line 1", {"winner": tidy(str(word))}


def _in_object(place: str, record: dict[str, Any], depth: int) -> Iterator[Fields]:
    flat = _flattened(record)
    kinds = [squeezed(flat[key]) for key in _KIND_KEYS if isinstance(flat.get(key), str)]
    if any(map(_SHOE_CHANGES.fullmatch, kinds)) and not is_header(list(flat)):
        yield place, END_OF_SHOE
        yield place, {}
        return
    keys = [key for key, value in flat.items() if not _holds_coups(value)]
    fields = {name: _text(flat[keys[at]]) for name, at in columns_of(place, keys).items()}
    lists = [value for value in flat.values() if _holds_coups(value)]
    if lists and not is_header(keys):
        yield (
            place,
            END_OF_SHOE if "shoe" in fields or depth else {"table": fields.get("table", "")},
        )
        for inner in lists:
            yield from _found("" if place == "line 1" else place, inner, depth + 1)
    elif "type" in flat and not _A_COUP.fullmatch(squeezed(str(flat["type"]))):
        yield place, {}
    else:
        yield place, fields if is_header(keys) or fields.keys() & {"winner", "side"} else {}


def _flattened(record: dict[str, Any]) -> dict[str, Any]:
    """Every value under a name that a column might have. The shallowest keeps a name."""
    flat: dict[str, Any] = {}
    taken: set[str | None] = set()
    waiting = deque([("", record)])
    while waiting:
        parent, inside = waiting.popleft()
        for key, value in inside.items():
            name = squeezed(key)
            if parent in HANDS or parent in ("shoe", "table"):
                name = parent + name
            elif name in HANDS and parent in ("cards", "hands", "hand"):
                name += "cards"
            if isinstance(value, dict) and not (meaning_of(name) or "").endswith(tuple("123")):
                waiting.append((name, value))
            elif not parent or meaning_of(name) not in taken or meaning_of(name) in (None, *HANDS):
                flat.setdefault(name, value)
                taken.add(meaning_of(name))
    return flat


def _holds_coups(value: object, depth: int = 0) -> bool:
    """As against a list of cards, or of bets."""
    if not isinstance(value, list) or depth > MOST_DEPTH:
        return False
    for inner in value[:100]:
        if isinstance(inner, dict):
            flat = _flattened(inner)
            if is_header(list(flat)) or "winner" in map(meaning_of, flat):
                return True
            if any(_holds_coups(deeper, depth + 1) for deeper in flat.values()):
                return True
        elif isinstance(inner, str):
            if run_in(inner) and not card_in(inner):
                return True
        elif _holds_coups(inner, depth + 1):
            return True
    return False


def _text(value: object) -> str:
    if not isinstance(value, list):
        return _word(value)
    words = [_word(card) for card in value]
    # A third card may be absent. Had an earlier one been dropped, the rest would move up.
    return ",".join([word or "null" for word in words[:2]] + words[2:]) if any(words) else ""


def _word(value: object) -> str:
    if not isinstance(value, dict):
        return str(value) if tidy(str(value)) else ""
    fields = {squeezed(key): tidy(str(inner)) for key, inner in value.items()}
    rank = next((fields[key] for key in _RANK_KEYS if key in fields), None)
    names = [fields[key] for key in _CARD_KEYS if key in fields]
    if rank is not None:
        # A value of 0 or 1 is the card's points, which do not name it.
        names.append(rank if rank in ("0", "1") else f"{rank} {fields.get('suit', '')}".strip())
    return next(filter(card_in, names), names[0] if names else "unnamed")
