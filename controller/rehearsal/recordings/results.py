"""Coups as JSON: a table's own events, or another system's rounds, however they are wrapped."""

import json
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any

from controller.rehearsal.recordings.columns import HANDS, columns_of, is_header, meaning_of
from controller.rehearsal.recordings.items import MOST_LINE, Item, Unfit
from controller.rehearsal.recordings.rows import END_OF_SHOE, Fields, read_fields, stated_in
from controller.rehearsal.recordings.winners import refuse_codes, run_in
from controller.rehearsal.recordings.words import card_in, is_marker, squeezed, tidy, winner_in

MOST_DEPTH = 16
MOST_SAMPLED = 100  # of a list's items, to tell what it holds
NOTHING, WINNERS, CARDS = range(3)  # how much is told of a coup

_CARD_KEYS = ("cardname", "card", "name", "code")
_RANK_KEYS = ("rank", "face", "value", "number")
_KIND_KEYS = ("type", "event", "eventtype", "action", "marker")
_A_COUP = re.compile(
    r".*result.*|baccarat.*|(?:coup|round|hand|game)(?:end|over|finish|complete|resolve|$).*"
)
_OTHER_GAMES = re.compile("roulette|blackjack|dragontiger|sicbo|bacbo|poker|holdem|craps|wheel")


def parse_json(
    text: str, first_line: int, hook: Callable[[dict[str, Any]], object] | None = None
) -> object:
    try:
        return json.loads(text, object_hook=hook)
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
        documents = (
            (n, parse_json(line.rstrip(), n, _unkeyed)) for n, line in chain(opening, written)
        )
        found = (_found(f"line {n}", document, 0) for n, document in documents)
        yield from read_fields(chain.from_iterable(found))
    elif opening:
        text, size = [], 0
        for number, line in chain(opening, numbered):
            text.append(line if size else "\n" * (number - 1) + line)
            if (size := size + len(line)) > MOST_LINE:
                raise Unfit(None, f"it is over {MOST_LINE:,} characters; save it as JSON Lines")
        document = parse_json("".join(text).rstrip(), 1, _unkeyed)
        place = "" if isinstance(document, list) else f"line {opening[0][0]}"
        yield from read_fields(_found(place, document, 0, alone=True))


def _found(place: str, value: object, depth: int, *, alone: bool = False) -> Iterator[Fields]:
    if depth > MOST_DEPTH:
        raise Unfit(place, f"the JSON is nested over {MOST_DEPTH} deep")
    if isinstance(value, dict):
        yield from _in_object(place, value, depth, alone)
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


def _in_object(place: str, record: dict[str, Any], depth: int, alone: bool) -> Iterator[Fields]:
    flat = _flattened(record)
    kinds = [flat[key] for key in _KIND_KEYS if isinstance(flat.get(key), str)]
    kinds += [key for key, value in flat.items() if value is True]
    held = {key: told for key, value in flat.items() if (told := _told_in(value))}
    keys = [key for key in flat if key not in held]
    if _OTHER_GAMES.search(squeezed(str(flat.get("gametype", "")))):
        yield place, {}
        return
    fields = {name: _text(flat[keys[at]]) for name, at in columns_of(place, keys).items()}
    stated = stated_in(fields)
    own = CARDS if is_header(keys) else WINNERS if winner_in(stated) or run_in(stated) else NOTHING
    most = max(held.values(), default=NOTHING)
    if not own and not most and any(map(is_marker, kinds)):
        yield from ((place, END_OF_SHOE), (place, {}))
    # A coup may carry the history so far, and a whole history may repeat its latest coup.
    elif most > own or (alone and most and most == own):
        yield (
            place,
            END_OF_SHOE if "shoe" in fields or depth else {"table": fields.get("table", "")},
        )
        best = [key for key in held if held[key] == most]
        best = [key for key in best if meaning_of(key) == "winner"][:1] or best
        yield from [(place, {})] * (len(held) - len(best) + bool(own))
        for at, key in enumerate(best):
            yield from [(place, END_OF_SHOE)] * bool(at)
            yield from _found("" if place == "line 1" else place, flat[key], depth + 1)
    elif "type" in flat and not _A_COUP.fullmatch(squeezed(str(flat["type"]))):
        yield place, {}
    else:
        yield place, fields if own or fields.keys() & {"winner", "side"} else {}
        yield from [(place, {})] * (most == CARDS)


def _unkeyed(record: dict[str, Any]) -> dict[str, Any]:
    """Coups or shoes that are each under a name of their own, as a list."""
    inner = {key: value for key, value in record.items() if isinstance(value, dict)}
    if len(inner) < 2:
        runs = (
            isinstance(value, str) and any(map(str.isdigit, key)) and run_in(value)
            for key, value in record.items()
        )
        are_winners = len(record) > 1 and all(runs) and not any(map(meaning_of, record))
        return {"": list(record.values())} if are_winners else record
    if any(meaning_of(key) not in (None, "shoe", "table") for key in record):
        return record
    shapes = Counter(
        frozenset(map(meaning_of, _flattened(value)))
        for value in islice(inner.values(), MOST_SAMPLED)
        if _told_in([value])
    )
    if max(shapes.values(), default=0) < 2:
        return record
    inner = {key: value for key, value in inner.items() if not meaning_of(key)}
    return {key: record[key] for key in record if key not in inner} | {"": list(inner.values())}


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


def _told_in(value: object, depth: int = 0) -> int:
    """How much a list tells of coups. One of cards, or of bets, tells nothing."""
    if not isinstance(value, list) or depth > MOST_DEPTH:
        return NOTHING
    most = NOTHING
    for inner in value[:MOST_SAMPLED]:
        if isinstance(inner, dict):
            flat = _flattened(inner)
            has_winner = "winner" in map(meaning_of, flat)
            own = CARDS if is_header(list(flat)) else WINNERS if has_winner else NOTHING
            most = max(most, own, *(_told_in(deeper, depth + 1) for deeper in flat.values()))
        elif isinstance(inner, str):
            most = max(most, WINNERS if run_in(inner) and not card_in(inner) else NOTHING)
        else:
            most = max(most, _told_in(inner, depth + 1))
        if most == CARDS:
            break
    return most


def _text(value: object) -> str:
    if not isinstance(value, list):
        return _word(value)
    words = [_word(card) for card in value]
    # A third card may be absent. Had an earlier one been dropped, the rest would move up.
    return ",".join([word or "null" for word in words[:2]] + words[2:]) if any(words) else ""


def _word(value: object) -> str:
    if isinstance(value, list):  # a rank and a suit
        return " ".join(map(str, value))
    if not isinstance(value, dict):
        return str(value) if tidy(str(value)) else ""
    fields = {squeezed(key): tidy(str(inner)) for key, inner in value.items()}
    rank = next((fields[key] for key in _RANK_KEYS if key in fields), None)
    names = [fields[key] for key in _CARD_KEYS if key in fields]
    if rank is not None:
        # A value of 0 or 1 is the card's points, which do not name it.
        names.append(rank if rank in ("0", "1") else f"{rank} {fields.get('suit', '')}".strip())
    return next(filter(card_in, names), names[0] if names else "unnamed")
