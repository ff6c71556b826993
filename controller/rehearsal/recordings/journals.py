"""A table's journal as a recording."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from controller.game.tableau import SLOTS
from controller.journal.archives import BadArchive, all_records
from controller.journal.reader import Reader, open_reader
from controller.journal.records import FIRST_HASH, UNREADABLE, Record, body_of, moment_of
from controller.rehearsal.recordings.items import Item, Journalled, NewShoe, Row, Unfit


class JournalFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.share_read = 0.0

    def items(self) -> Iterator[Item]:
        with open_reader(self._path) as reader:
            (last_id, _), previous = reader.head(), FIRST_HASH
            for record in self._records(reader):
                place, self.share_read = f"record {record.id}", record.id / last_id
                try:
                    body = body_of(record)
                    if record.kind == "input":
                        moment_of(record)
                except UNREADABLE:
                    raise Unfit(place, "it is damaged") from None
                yield Journalled(place, record, body, previous)
                previous = record.hash

    def _records(self, reader: Reader) -> Iterator[Record]:
        try:
            yield from all_records(reader, self._path)
        except BadArchive as error:
            raise Unfit(None, str(error)) from None


def results_of(items: Iterable[Item]) -> Iterator[Item]:
    """The coups as first published. Burnt and hidden cards stay in the journal."""
    for item in (item for item in items if isinstance(item, Journalled)):
        match item.record.type, item.body:
            case "shoe-started", _:
                yield NewShoe(item.place)
            case "result", {"player": list(player), "banker": list(banker)}:
                laid = dict(zip(SLOTS[0::2], player, strict=False))
                laid.update(zip(SLOTS[1::2], banker, strict=False))
                yield Row(item.place, {slot: laid[slot] for slot in SLOTS if slot in laid})
