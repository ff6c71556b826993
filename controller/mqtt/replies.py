"""What the table says to one terminal, or to the wallet system."""

import json
from collections.abc import Iterable
from itertools import islice

from controller.journal.reader import Reader
from controller.journal.records import Record, to_json
from controller.mqtt.requests import SyncRequest

PAGE = 200

# The wallet system asks on `ledger/request`. No terminal can have this name.
WALLET = ""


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


def catch_up(journal: Reader, asker: str, request: SyncRequest) -> str:
    records = journal.numbered("ledger" if asker == WALLET else "event", request.after, PAGE + 1)
    page = records[:PAGE]
    if asker == WALLET:
        rest = f'"type":"lines","lines":{_array(record.body for record in page)}'
    else:
        # A terminal with many seats gets fewer events, so that no page holds up the table.
        for surplus in islice(journal.settlements(asker, request.after, None), PAGE, PAGE + 1):
            page = [record for record in page if record.id < surplus.id] or page[:1]
        # Those that follow a page's last event open the next page.
        before = page[-1].id if len(page) < len(records) else None
        own = _array(map(settlement, journal.settlements(asker, request.after, before)))
        rest = f'"type":"events","events":{_array(r.body for r in page)},"settlements":{own}'
    return f'{{"id":{to_json(request.id)},{rest},"more":{to_json(len(page) < len(records))}}}'


def _array(texts: Iterable[str]) -> str:
    """Stored bodies go out untouched, so a repeat is the same to the byte."""
    return f"[{','.join(texts)}]"
