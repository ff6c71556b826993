"""A table's journal as a recording: each input, with the events that it caused at the time."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from controller.game.tableau import SLOTS
from controller.journal.archives import BadArchive, all_records
from controller.journal.reader import Reader, open_reader
from controller.journal.records import Record, read_input
from controller.rehearsal.recordings.items import Item, Journalled, NewShoe, Row, Unfit


class JournalFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.share_read = 0.0

    def items(self) -> Iterator[Item]:
        step: Journalled | None = None
        with open_reader(self._path) as reader:
            last_id, _ = reader.head()
            for record in self._records(reader):
                place, self.share_read = f"record {record.id}", record.id / last_id
                if record.kind == "input" and step:
                    yield step
                try:
                    if record.kind == "input":
                        step = Journalled(place, *read_input(record), [])
                    elif record.kind == "event" and step:
                        step.events.append(dict(json.loads(record.body)))
                except (ValueError, LookupError, TypeError):
                    raise Unfit(place, "it is damaged, or from a later tableside") from None
        if step:
            yield step

    def _records(self, reader: Reader) -> Iterator[Record]:
        try:
            yield from all_records(reader, self._path)
        except BadArchive as error:
            raise Unfit(None, str(error)) from None


def results_of(items: Iterable[Item]) -> Iterator[Item]:
    """The coups as first published. Burnt and hidden cards stay in the journal."""
    for item in (item for item in items if isinstance(item, Journalled)):
        for event in item.events:
            match event:
                case {"type": "shoe-started"}:
                    yield NewShoe(item.place)
                case {"type": "result", "player": list(player), "banker": list(banker)}:
                    laid = dict(zip(SLOTS[0::2], player, strict=False))
                    laid.update(zip(SLOTS[1::2], banker, strict=False))
                    yield Row(item.place, {slot: laid[slot] for slot in SLOTS if slot in laid})
