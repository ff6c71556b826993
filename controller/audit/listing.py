"""Coups in plain text."""

from collections.abc import Iterator, Mapping
from typing import Any

from controller.audit.coups import Coup
from controller.journal.records import to_json

_ROW = "{:>5} {:>4}  {:19}  {:12}  {:12}  {:9}  {:10}  {}"
HEADING = _ROW.format("Shoe", "Coup", "Time (UTC)", "Player", "Banker", "Winner", "Dealer", "Notes")

_COLUMNS = ("record", "time", "kind", "type")
_TOO_LONG = ("pays", "rounding", "unsent")


def row(coup: Coup) -> str:
    fields = coup.summary()
    time = coup.time[:19].replace("T", " ")
    hands = (_hand(fields, "player"), _hand(fields, "banker"))
    winner = fields.get("winner", coup.status)
    notes = "; ".join(_notes(fields))
    return _ROW.format(coup.shoe, coup.coup, time, *hands, winner, coup.dealer, notes).rstrip()


def _hand(fields: Mapping[str, Any], hand: str) -> str:
    return f"{' '.join(fields[hand]):8} = {fields[f'{hand}_total']}" if hand in fields else ""


def _notes(fields: Mapping[str, Any]) -> list[str]:
    notes = list(dict.fromkeys(fields["irregularities"]))
    if fields["revision"]:
        notes.append(f"corrected: {fields['reason']}")
    elif fields["why"]:
        notes.append(f"voided: {fields['why']}")
    elif fields["reason"] and fields["reason"] not in notes:
        notes.append(fields["reason"])
    return [*notes, "withdrawn after data loss"] if fields["withdrawn"] else notes


def in_full(coup: Mapping[str, Any]) -> Iterator[str]:
    yield f"Shoe {coup['shoe']}, coup {coup['coup']}, {coup['time']}"
    yield f"  table {coup['table']}, round {coup['round']}"
    if "winner" in coup:
        hands = (f"{hand.title()} {_hand(coup, hand)}" for hand in ("player", "banker"))
        yield f"  {' '.join(', '.join(hands).split())}: {coup['winner']}"
    else:
        yield f"  {coup['status']}"
    yield from (f"  {note}" for note in _notes(coup))
    if coup["dealer"]:
        yield f"  dealer: {coup['dealer']}"
    yield f"  slips: {coup['slips']}, staked {coup['staked']:,}, returned {coup['returned']:,}"
    if coup["cards"]:
        yield ""
        yield "Cards, as dealt"
    for card in coup["cards"]:
        yield f"  {card['slot']}  {card['card'] or '--'}  {card['source']:7}  {card['time']}"
    if coup["pictures"]:
        yield ""
        yield "Pictures"
    for picture in coup["pictures"]:
        yield f"  {picture['file']}{'' if picture['kept'] else ' (not here)'}"
    yield ""
    yield "Records (> marks an input; what it caused follows it)"
    day = coup["time"][:10]
    for record in coup["records"]:
        time = record["time"] or ""
        if time and time[:10] != day:
            day = time[:10]
            yield f"  {day}"
        name = f"> {record['type']}" if record["kind"] == "input" else f"    {record['type']}"
        yield f"  {record['record']:>7}  {time[11:23]:12}  {name:19} {_details(record)}".rstrip()


def _details(record: Mapping[str, Any]) -> str:
    fields = {name: value for name, value in record.items() if name not in _COLUMNS + _TOO_LONG}
    message = dict(fields.pop("message", {}))
    words = [message.pop("is")] if message else []
    withheld = fields.pop("withheld", False)
    for name, value in (message | fields).items():
        if value is not None and value not in ("", [], {}):
            plain = isinstance(value, str) and " " not in value
            words.append(f"{name}={value if plain else _value(value)}")
    return " ".join([*words, "(withheld while the shoe is in play)"] if withheld else words)


def _value(value: object) -> str:
    return f'"{value}"' if isinstance(value, str) else to_json(value).replace('"', "")


def change_of_settings(start: Mapping[str, Any]) -> Iterator[str]:
    yield f"{start['time']}, table {start['table']}, shoe {start['shoe']}, coup {start['coup']}"
    for key, values in start["changes"].items():
        old, new = ("unset" if value is None else _value(value) for value in values)
        yield f"  {key}: {old} -> {new}"
