"""A coup as it was written down, in a row of a table or in a JSON object."""

from collections.abc import Iterable, Iterator, Mapping

from controller.game.tableau import SLOTS, Slot, winner_of
from controller.rehearsal.recordings.columns import HANDS, SECOND_WINNER
from controller.rehearsal.recordings.items import Cardless, Item, NewShoe, Row, Skipped, Unfit
from controller.rehearsal.recordings.winners import run_in
from controller.rehearsal.recordings.words import (
    card_at,
    hand_in,
    is_marker,
    tidy,
    winner_at,
    winner_in,
)

Fields = tuple[str, Mapping[str, str]]  # a place, and what is there by meaning; empty if no coup

END_OF_SHOE: Mapping[str, str] = {"end": "shoe"}

_NO_THIRD_CARD = ("x", "-1")


def read_fields(rows: Iterable[Fields]) -> Iterator[Item]:
    shoe = table = ""
    ended = False
    for place, fields in rows:
        if not fields or is_marker(stated_in(fields)):
            ended |= bool(fields)
            yield Skipped(place)
            continue
        # A shoe's number is often written on its first row only.
        named = tidy(fields.get("table", "")).casefold() or table
        numbered = tidy(fields.get("shoe", "")).casefold() or shoe
        ended |= (named, numbered) != (table, shoe) or fields is END_OF_SHOE
        table, shoe = named, numbered
        if fields.keys() <= {"table", "end"}:
            continue
        coups = _coups(place, fields)
        if ended or coups[1:]:
            yield NewShoe(place, counted=bool(shoe))
        ended = len(coups) > 1
        yield from coups


def stated_in(fields: Mapping[str, str]) -> str:
    """What is written of the winner."""
    first, second = tidy(fields.get("winner", "")), tidy(fields.get(SECOND_WINNER, ""))
    # A bet may push whoever wins.
    names_nobody = [not winner_in(text) or text.casefold() == "push" for text in (first, second)]
    return second if names_nobody == [True, False] else first


def _coups(place: str, fields: Mapping[str, str]) -> list[Row | Cardless]:
    """Only a cell of winners gives more than one."""
    stated = stated_in(fields)
    hands = {hand: hand_in(fields[hand]) for hand in HANDS if hand in fields}
    totals = [int(words[0]) for words in hands.values() if words[1:] == [] and _is_total(words)]
    written = {} if len(totals) == 2 else _places(place, hands) if hands else fields
    laid = {
        slot: card_at(place, word)
        for slot in SLOTS
        if (word := tidy(written.get(slot, "")))
        and not (slot in SLOTS[4:] and word.casefold() in _NO_THIRD_CARD)
    }
    if laid:
        _refuse_filler(place, laid)
        return [Row(place, laid, winner_at(place, stated))]
    if not winner_in(stated) and (run := run_in(stated)):
        return [Cardless(place, winner) for winner in run]
    # `side` may be the side that somebody bet on, so it is never held against the cards.
    winner = winner_at(place, stated) or winner_in(fields.get("side", ""))
    return [Cardless(place, winner or (winner_of(*totals) if len(totals) == 2 else None))]


def _is_total(words: list[str]) -> bool:
    return bool(words) and words[0] in tuple("0123456789")


def _places(place: str, hands: Mapping[str, list[str]]) -> dict[str, str]:
    written: dict[str, str] = {}
    for hand, words in hands.items():
        if len(words) > 3:
            raise Unfit(place, f"{hand.title()} has {len(words)} cards; a hand holds at most 3")
        for at, word in enumerate(words, 1):
            written[f"{hand}_{at}"] = card_at(place, word)
    return written


def _refuse_filler(place: str, laid: Mapping[Slot, str]) -> None:
    third = "0?" in (laid.get("player_3"), laid.get("banker_3"))
    if third and not any(laid.get(slot, "?").endswith("?") for slot in SLOTS[:4]):
        raise Unfit(
            place,
            "a third card of 0, among cards with suits, could be a ten or no card; "
            "write the card, or leave the cell empty",
        )
