"""What the table says to one terminal, or to the wallet system."""

import json
import sqlite3
import sys
from collections.abc import Iterable
from itertools import islice

from controller.errors import CannotRun
from controller.journal.reader import Reader
from controller.journal.records import Record, to_json
from controller.mqtt.requests import SyncRequest

PAGE = 200
TOPIC_BYTES = 1024  # more than a reply's topic and header take
DAMAGE = (sqlite3.DatabaseError, CannotRun)  # what reading a damaged journal raises

# The wallet system asks on `ledger/request`. No terminal can have this name.
WALLET = ""


def request_topic(asker: str) -> str:
    return "ledger/request" if asker == WALLET else f"terminal/{asker}/request"


def reply_topic(asker: str) -> str:
    return "ledger/reply" if asker == WALLET else f"terminal/{asker}/reply"


def answer(request_id: str | int | None, outcome: str, detail: str | None = None) -> str:
    """`outcome` is "accepted", or the reason for refusing."""
    if outcome == "accepted":
        return to_json({"id": request_id, "type": "accepted"})
    refusal = {"id": request_id, "type": "refused", "reason": outcome}
    return to_json(refusal | {"detail": detail} if detail else refusal)


def settlement(record: Record) -> str:
    line = json.loads(record.body)
    shown = ("type", "shoe", "coup", "seat", "revision", "returned", "table", "round", "reference")
    return to_json({name: line[name] for name in shown if line.get(name) is not None})


def catch_up(
    journal: Reader,
    asker: str,
    request: SyncRequest,
    upto: int = sys.maxsize - 1,
    most_bytes: int = sys.maxsize,
) -> str:
    """Nothing past record `upto` is given. A page too large for the broker is made shorter."""
    size = PAGE
    while len(page := _page(journal, asker, request, upto, size)) > most_bytes - TOPIC_BYTES:
        if not (size := size // 2):
            break
    return page


def _page(journal: Reader, asker: str, request: SyncRequest, upto: int, size: int) -> str:
    found = journal.numbered("ledger" if asker == WALLET else "event", request.after, size + 1)
    records = [record for record in found if record.id <= upto]
    page = records[:size]
    if asker == WALLET:
        rest = f'"type":"lines","lines":{_array(record.body for record in page)}'
    else:
        # Those that follow a page's last event open the next page.
        before = page[-1].id if len(page) < len(records) else upto + 1
        # A terminal with many seats gets fewer events, so that no page holds up other requests.
        own = list(islice(journal.settlements(asker, request.after, before), size + 1))
        if len(own) > size:
            page = [record for record in page if record.id < own[-1].id] or page[:1]
            before = page[-1].id if len(page) < len(records) else upto + 1
            own = list(journal.settlements(asker, request.after, before))
        events, settlements = _array(r.body for r in page), _array(map(settlement, own))
        rest = f'"type":"events","events":{events},"settlements":{settlements}'
    return f'{{"id":{to_json(request.id)},{rest},"more":{to_json(len(page) < len(records))}}}'


def _array(texts: Iterable[str]) -> str:
    """Stored bodies go out untouched, so a repeat is the same to the byte."""
    return f"[{','.join(texts)}]"
