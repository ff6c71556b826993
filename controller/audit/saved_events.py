"""Events that were kept somewhere else, against which a rewritten journal shows."""

import json
import sqlite3
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from controller.errors import CannotRun
from controller.journal.chain import Unsound, named
from controller.journal.records import Record

MOST_LINE = 4 << 20


class KeptEvents:
    """They wait in a temporary database, so that a year's need no more memory than a day's."""

    def __init__(self, files: Iterable[Path], table: str) -> None:
        self._db = sqlite3.connect("")
        self._db.execute("CREATE TABLE kept (seq INTEGER, place TEXT, body TEXT)")
        self._db.execute("CREATE INDEX by_seq ON kept (seq)")
        self.matched = 0
        self.waiting = sum(self._load(path, table) for path in files)

    def close(self) -> None:
        self._db.close()

    def _load(self, path: Path, table: str) -> int:
        count = number = 0
        try:
            with path.open(encoding="utf-8-sig", errors="replace") as file:
                while line := file.readline(MOST_LINE):
                    number += 1
                    if event := _event_in(line, table):
                        row = (event["seq"], f"{path}, line {number}", json.dumps(event))
                        self._db.execute("INSERT INTO kept VALUES (?, ?, ?)", row)
                        count += 1
        except OSError as error:
            raise CannotRun(f"cannot read {path}: {error.strerror}") from None
        except (ValueError, OverflowError, RecursionError):
            raise CannotRun(
                f"{path}, line {number}: expected one JSON event a line, in UTF-8"
            ) from None
        if not count:
            raise CannotRun(
                f"{path} holds no event of table {table} with a `type` and a numeric `seq`"
            )
        return count

    def compare(self, record: Record) -> None:
        query = "DELETE FROM kept WHERE seq = ? RETURNING place, body"
        for place, body in self._db.execute(query, (record.number,)).fetchall():
            kept, stored = json.loads(body), json.loads(record.body)
            if _same_time(kept.get("time"), stored["time"]):
                del kept["time"]
            # Whoever kept the event may have added fields of their own.
            shared = [name for name in stored if name in kept]
            if differing := [name for name in shared if not within(kept[name], stored[name])]:
                problem = f"{named(record)} differs from {place} in {', '.join(differing)}"
                if differing == ["chain"]:
                    problem += ": the journal was rewritten somewhere before that record"
                raise Unsound(problem)
            self.matched += 1

    def check_none_is_left(self, after_seq: int) -> None:
        query = "SELECT min(seq), place, count(DISTINCT seq) FROM kept WHERE seq > ?"
        seq, place, count = self._db.execute(query, (after_seq,)).fetchone()
        if count:
            raise Unsound(
                f"the event with seq {seq} ({place}) is missing from the journal, "
                f"which lacks {count} of the kept events in all: "
                "its newest records were removed or lost"
            )


def _same_time(kept: Any, stored: str) -> bool:
    """A database that the event passed through may have spelt it another way."""
    try:
        moment = datetime.fromisoformat(kept)
    except (TypeError, ValueError):
        return False
    return moment.replace(tzinfo=moment.tzinfo or UTC) == datetime.fromisoformat(stored)


def _event_in(line: str, table: str) -> dict[str, Any] | None:
    """`mosquitto_sub -v` puts the topic first. Only events are wanted, and only this table's."""
    if "\0" in line:
        raise ValueError
    topic, brace, rest = line.partition("{")
    elsewhere = "tableside/" in topic and not topic.rstrip().endswith(f"tableside/{table}/event")
    if elsewhere or not brace or topic.lstrip().startswith("#"):
        return None
    event: dict[str, Any] = json.loads(brace + rest)
    ours = event.get("table", table) == table and not event.get("restated")
    return event if ours and "type" in event and isinstance(event.get("seq"), int | float) else None


def within(earlier: Any, later: Any) -> bool:
    """Whether `later` says all that `earlier` does, with perhaps more fields."""
    if isinstance(earlier, dict) and isinstance(later, dict):
        return all(name in later and within(value, later[name]) for name, value in earlier.items())
    if isinstance(earlier, list) and isinstance(later, list):
        return len(earlier) == len(later) and all(map(within, earlier, later))
    return bool(earlier == later) and isinstance(earlier, bool) == isinstance(later, bool)
