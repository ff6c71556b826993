"""Coups as JSON: a table's own events, one a line, or another system's list of rounds."""

import json
from collections.abc import Iterable, Iterator

from controller.rehearsal.recordings.columns import columns_of, is_header
from controller.rehearsal.recordings.items import MOST_LINE, Item, Unfit
from controller.rehearsal.recordings.tables import Fields, read_fields
from controller.rehearsal.recordings.words import squeezed, tidy

_CARD_KEYS = ("cardname", "card", "name", "code")


def parse_json(text: str, first_line: int) -> object:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise Unfit(f"line {first_line + error.lineno - 1}", f"bad JSON: {error.msg}") from None
    except (RecursionError, ValueError):
        raise Unfit(f"line {first_line}", "bad JSON: too deep, or a number too long") from None


def read_json_lines(lines: Iterable[str]) -> Iterator[Item]:
    records = (
        (f"line {number}", parse_json(line.rstrip(), number))
        for number, line in enumerate(lines, 1)
        if line.strip()
    )
    return read_fields(_fields(records))


def read_json_list(lines: Iterable[str]) -> Iterator[Item]:
    kept, size = [], 0
    for line in lines:
        kept.append(line)
        if (size := size + len(line)) > MOST_LINE:
            raise Unfit(None, f"it is over {MOST_LINE:,} characters; save it as JSON Lines")
    document = parse_json("".join(kept), 1)
    if not isinstance(document, list):
        raise Unfit(None, "expected a JSON list of coups, or one JSON object a line")
    yield from read_fields(_fields((f"item {at}", coup) for at, coup in enumerate(document, 1)))


def _fields(records: Iterable[tuple[str, object]]) -> Iterator[Fields]:
    for place, record in records:
        if not isinstance(record, dict):
            raise Unfit(place, "expected a JSON object")
        if record.get("type", "result") != "result":
            continue
        keys, values = list(record), list(record.values())
        if not is_header(keys):
            raise Unfit(place, 'expected the cards, under "player" and "banker"')
        yield place, {name: _text(values[at]) for name, at in columns_of(place, keys).items()}


def _text(value: object) -> str:
    if not isinstance(value, list):
        return _word(value)
    words = [_word(card) for card in value]
    # A third card may be absent. Had an earlier one been dropped, the rest would move up.
    return " ".join([word or "null" for word in words[:2]] + words[2:])


def _word(value: object) -> str:
    if isinstance(value, dict):
        fields = {squeezed(key): inner for key, inner in value.items()}
        value = next((fields[key] for key in _CARD_KEYS if key in fields), "unnamed")
    return tidy(str(value))
