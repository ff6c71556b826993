"""One machine's requests, put to PostgreSQL."""

import json
import math
import os
import socket
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any

from controller.errors import CannotRun
from controller.journal.records import UNREADABLE, Record, to_json
from controller.studio.connecting import (
    Connection,
    NotSetUp,
    check_schema,
    one,
    open_connection,
    parameters,
    reporting,
)
from controller.studio.messages import (
    ANSWER_MS,
    LEASE_MS,
    MOST_RECORDS,
    SILENT,
    Answer,
    Away,
    Copy,
    Look,
    Request,
    Standing,
    Take,
)

_MS_A_RECORD = 1  # a coup with thousands of slips takes longer

LANDMARKS = {
    "carried", "shoe-started", "shoe-ended", "result", "void", "correction", "irregularity",
    "Booted", "Reconfigured",
}  # fmt: skip

# A commit that is stuck holds its row, and retries must not pile up behind it.
_SESSION = """
SET lock_timeout = '1s';
SET statement_timeout = 0;
SET default_transaction_isolation = 'read committed';
SET client_min_messages = warning;
SET jit = off;
SET tcp_keepalives_idle = 5;
SET tcp_keepalives_interval = 2;
SET tcp_keepalives_count = 3;
SELECT set_config('synchronous_commit', 'on', false)
WHERE current_setting('synchronous_commit') IN ('off', 'local');
"""

_COPY = "SELECT * FROM tableside.copy(%s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s)"
_RECORDS = """SELECT id, kind, type, shoe, coup, number, key, body, hash FROM tableside.records
    WHERE table_name = %s AND id BETWEEN %s AND %s ORDER BY id"""
_WITHDRAWN = """SELECT first, last FROM tableside.withdrawn
    WHERE table_name = %s AND last >= %s AND last < %s ORDER BY last"""


class Database:
    def __init__(self, url: str, table: str, me: str) -> None:
        parameters(url)  # a bad URL is a bad setting, not an outage
        self._url, self._table, self._me = url, table, me
        self._db: Connection | None = None
        self._socket: socket.socket | None = None
        self._socket_lock = threading.Lock()
        self._warning: str | None = None
        self._deadline = math.inf

    def ask(self, request: Request) -> Answer:
        """Connects if need be, and blocks. Another thread must call `hang_up_if_late` meanwhile."""
        try:
            with reporting():
                db = self._db or self._connect()
                self._allow(len(request.records) if isinstance(request, Copy) else 0)
                standing = self._do(db, request)
                self._deadline = math.inf
            if self._warning:
                raise CannotRun(f"the studio's database warns: {self._warning}")
        except CannotRun as error:
            detail = SILENT if time.monotonic() > self._deadline else str(error)
            self.close()
            return Away(detail, lasting=isinstance(error, NotSetUp))
        return standing

    def hang_up_if_late(self) -> None:
        """A frozen server keeps its connection open, and says nothing.

        To cancel the query instead would end a wait for the standby as if that had answered.
        """
        with self._socket_lock, suppress(OSError):
            if self._socket and time.monotonic() > self._deadline:
                self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        with self._socket_lock:
            for end in (self._db, self._socket):
                if end:
                    end.close()
            self._db = self._socket = self._warning = None
            self._deadline = math.inf

    def _allow(self, records: int) -> None:
        self._deadline = time.monotonic() + (ANSWER_MS + records * _MS_A_RECORD) / 1000

    def _connect(self) -> Connection:
        db = self._db = open_connection(self._url, writing=True)
        self._socket = socket.socket(fileno=os.dup(db.fileno()))
        self._allow(0)
        db.prepare_threshold = None
        check_schema(db)
        db.execute(_SESSION)
        db.prepare_threshold = 0
        db.add_notice_handler(self._noticed)
        return db

    def _noticed(self, notice: Any) -> None:
        # A wait for the standby that is cut short gives only a warning, and the commit "succeeds".
        if "committed locally" in (notice.message_detail or "") or notice.sqlstate == "57P01":
            self._warning = notice.message_primary

    def _do(self, db: Connection, request: Request) -> Standing:
        who = self._table, self._me
        match request:
            case Take(epoch, last_id):
                query = "SELECT * FROM tableside.take(%s, %s, %s, %s, %s)"
                return Standing(*one(db.execute(query, (*who, epoch, last_id, LEASE_MS))))
            case Copy():
                return Standing(*one(db.execute(_COPY, (*who, *_copied(request)), binary=True)))
            case Look(after):
                standing = Standing(*one(db.execute("SELECT * FROM tableside.look(%s, %s)", who)))
                if after >= standing.last_id:
                    return standing
                records = self._records(db, after, standing.last_id)
                runs = db.execute(_WITHDRAWN, (self._table, after, records[-1].id)).fetchall()
                return standing._replace(records=records, withdrawn=runs)

    def _records(self, db: Connection, first: int, last: int) -> list[Record]:
        until = min(last, first + MOST_RECORDS)
        self._allow(until - first)
        rows = db.execute(_RECORDS, (self._table, first, until), binary=True)
        if records := list(map(Record._make, rows)):
            return records
        raise CannotRun(f"the studio's database lacks record {until} of table {self._table}")


def _copied(copy: Copy) -> tuple[object, ...]:
    records, landmarks = copy.records, list(landmarks_of(copy.records))
    return (
        copy.epoch,
        copy.lease_ms,
        copy.after,
        copy.after_hash,
        to_json([(*record[1:-1], record.hash.hex()) for record in records]),
        to_json(landmarks) if landmarks else None,
        to_json(copy.withdrawn) if copy.withdrawn else None,
        _in_play_from(records),
        copy.sent,
        copy.scanner,
    )


def landmarks_of(records: Sequence[Record]) -> Iterator[tuple[Any, ...]]:
    for record in records:
        if record.type in LANDMARKS:
            place = None, None
            with suppress(*UNREADABLE):
                body = json.loads(record.body)
                place = body.get("round"), body.get("time")
            yield record.id, record.type, record.shoe, record.coup, *place


def _in_play_from(records: Sequence[Record]) -> int | None:
    """The input that began a new shoe, if one did. After a lost tail the cards are the same."""
    marks = [record for record in records if record.kind == "input" or record.type == "carried"]
    causes = [
        cause.id
        for cause, effect in pairwise(marks)
        if effect.type == "carried" and cause.kind == "input" and cause.type != "TailLost"
    ]
    return causes[-1] if causes else None
