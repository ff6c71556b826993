"""The order and numbering of the records, and the course of each coup."""

from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime, timedelta

from controller.audit.auditor.cards import Cards, Hands, check_outcome
from controller.audit.auditor.claims import Body, Breach, Stored, must_state
from controller.audit.auditor.slips import Slips, place, slips_at_the_end

# A finished coup's records, or `None` if they are not at hand.
Lookup = Callable[[int, int], Iterable[Stored] | None]

_EPOCH, _MS = datetime(1970, 1, 1, tzinfo=UTC), timedelta(milliseconds=1)
_NUMBERED_BY = {"event": "seq", "ledger": "line"}


class Auditor:
    """Give it every record in order, from the first or from the start of a shoe."""

    def __init__(self, lookup: Lookup, *, from_the_first: bool = True) -> None:
        self.numbers = {"event": 0, "ledger": 0}  # the last used
        self.withdrawn: dict[int, int] = {}  # the runs of records that lost tails have withdrawn
        self._lookup = lookup
        self._cards, self._slips = Cards(from_the_first), Slips()
        self._shoe = self._coup = 0
        self._round: str | None = None
        self._betting = self._hidden = False
        self._cause = ""  # the type of the last input
        self._given: Body = {}
        self._chain: bytes | None = None  # as it stood before that input
        self._time = ""
        self._mishaps: set[str] = set()  # the irregularities that it caused

    def take(self, record: Stored, body: Body, previous: bytes | None) -> None:
        """`previous` is the hash of the record before."""
        kind, check = _CHECKS.get(record.type, (record.kind, None))
        if record.kind != kind:
            raise Breach("is altered: it is stored as another kind of record")
        if kind == "input":
            self._input(record, body, previous)
        elif kind != "note":
            self._numbered(record, body)
        if check:
            check(self, record, body)

    def unsettled(self) -> int | None:
        """Ask before each input, and at the end: the ledger line of a slip that was passed over."""
        return self._slips.unsettled() if self._slips.due else None

    def _input(self, record: Stored, body: Body, previous: bytes | None) -> None:
        if self._shoe:
            self._check_place(record)
        if record.number is not None or record.key is not None or len(body["at"]) != 2:
            raise Breach("is altered: it is not stored as an input is")
        self._cause, self._given, self._chain = record.type, body, previous
        self._hidden, self._time = record.hash is None, ""
        self._mishaps.clear()

    def _numbered(self, record: Stored, body: Body) -> None:
        name, number = _NUMBERED_BY[record.kind], self.numbers[record.kind] + 1
        columns = {
            name: record.number,
            "type": record.type,
            "shoe": record.shoe,
            "coup": record.coup,
        }
        must_state(body, columns, "its columns give")
        if record.number != number:
            raise Breach(f"is out of place: {name} {number} is missing or reordered")
        self.numbers[record.kind] = number
        if self._cause and body["time"] != self._time:
            self._time = body["time"]
            if (datetime.fromisoformat(self._time) - _EPOCH) // _MS != self._given["at"][0]:
                raise Breach("is altered, or its input is missing: the input gives another time")
        if (round_id := body.get("round")) and (record.shoe, record.coup) == self._place:
            self._round = self._round or round_id
            if round_id != self._round:
                raise Breach("is altered: its coup has another round")

    @property
    def _place(self) -> tuple[int, int]:
        return self._shoe, self._coup

    def _check_place(self, record: Stored) -> None:
        if record.coup != self._coup or record.shoe != self._shoe:
            raise Breach(
                f"is altered or out of place: the table was at shoe {self._shoe}, coup {self._coup}"
            )

    def _go_to(self, shoe: int, coup: int) -> None:
        self._shoe, self._coup, self._round, self._betting = shoe, coup, None, False
        self._cards.clear()

    # Inputs

    def _scanned(self, record: Stored, body: Body) -> None:
        if not self._hidden:
            self._cards.scanned(body)

    def _filmed(self, record: Stored, body: Body) -> None:
        if not self._hidden:
            self._cards.filmed(body)

    def _acted(self, record: Stored, body: Body) -> None:
        self._cards.acted(body)

    def _rules_set(self, record: Stored, body: Body) -> None:
        if not self._hidden:
            self._slips.rules_set(body["rules"])

    def _tail_lost(self, record: Stored, body: Body) -> None:
        if not self._hidden:
            self.withdrawn[body["sound_record"] + 1] = record.id - 1

    # Shoes

    def _carried(self, record: Stored, body: Body) -> None:
        reached = {"seq": self.numbers["event"], "ledger": self.numbers["ledger"]}
        reached["shoe"] = self._shoe + 1
        if self._cause == "TailLost":
            if any(body[name] < number for name, number in reached.items()):
                raise Breach("is altered: its numbers go back")
        elif self._cause:
            must_state(body, reached, "what came before gives")
            if self._slips.standing or self._cards.on_table:
                raise Breach("is out of place: the last coup's ending is missing")
        must_state(body, {"shoe": record.shoe}, "its columns give")
        self.numbers = {"event": body["seq"], "ledger": body["ledger"]}
        self._slips.shoe_changed()
        self._slips.rules_set(body["rules"])
        self._go_to(record.shoe, 1)

    def _shoe_ended(self, record: Stored, body: Body) -> None:
        due: dict[str, object] = {"coups": self._coup - 1}
        if self._chain:
            due["chain"] = self._chain.hex()
        must_state(body, due, "what came before gives")

    # Betting

    def _opened(self, record: Stored, body: Body) -> None:
        self._check_place(record)
        if self._cards.begun:
            raise Breach("is out of place: betting opens after a card of the coup")
        self._betting = True

    def _closed(self, record: Stored, body: Body) -> None:
        self._check_place(record)
        self._betting = False

    def _slip(self, record: Stored, body: Body) -> None:
        self._check_place(record)
        if not self._betting or self._cause != "Bet":
            raise Breach("is added or out of place: betting was closed, or no terminal asked")
        if not self._hidden:
            self._slips.check_terms(body, self._given)
        place(self._slips.standing, body)

    def _settlement(self, record: Stored, body: Body) -> None:
        must_state(body, {"terminal": record.key}, "its columns give")
        self._slips.settled(body)

    # Cards

    def _reading(self, record: Stored, body: Body) -> None:
        self._cards.read(body)

    def _card(self, record: Stored, body: Body) -> None:
        self._check_place(record)
        if self._betting:
            raise Breach("is out of place: betting had not closed")
        self._cards.published(body, readings_hidden=self._hidden)

    def _card_removed(self, record: Stored, body: Body) -> None:
        self._check_place(record)
        self._cards.removed(body)

    # Endings

    def _irregularity(self, record: Stored, body: Body) -> None:
        self._mishaps.add(body["reason"])

    def _void(self, record: Stored, body: Body) -> None:
        """Or a result could be undone, and its winnings with it."""
        asked = self._cause == "Action" and (self._hidden or self._given["name"] == "void")
        if self._cards.on_table and not (asked or body["reason"] in self._mishaps):
            raise Breach("is altered: nobody voided that coup, and no irregularity ended it")
        self._ending(record, body)

    def _ending(self, record: Stored, body: Body) -> None:
        self._check_place(record)
        hands = self._cards.check_result(body) if record.type == "result" else None
        slips = self._slips
        slips.settle(slips.standing, hands, {"cause": record.type, "revision": 0})
        slips.standing = {}
        self._go_to(self._shoe, self._coup + 1)

    def _correction(self, record: Stored, body: Body) -> None:
        if self._cause != "Correct" or (record.shoe, record.coup) >= self._place:
            raise Breach("is added or out of place: nobody corrected a finished coup")
        if not self._hidden:
            given = self._given
            asked = {name: given[name] for name in ("shoe", "coup", "player", "banker")}
            asked |= {"reason": given["why"], "void": not given["player"]}
            must_state(body, asked, "the supervisor's entry gives")
        hands: Hands | None = None
        if body["void"]:
            must_state(body, {"player": [], "banker": [], "winner": None}, "a void gives")
        else:
            hands = tuple(body["player"]), tuple(body["banker"])
            check_outcome(body, hands)
        records = self._lookup(record.shoe, record.coup)
        slips, seq = slips_at_the_end(records or ())
        if records is not None:
            must_state(body, {"corrects": seq}, "the coup's ending gives")
        if seq is None:
            # If the ending went with a lost tail, only the wallet's copy had the slips that stood.
            slips = {}
            for slip in self._given["past"]["slips"]:
                place(slips, {**slip, "shoe": record.shoe, "coup": record.coup, "line": 0})
        never_sent = [
            seat
            for seat, slip in slips.items()
            if any(a <= slip.get("record", 0) <= b for a, b in self.withdrawn.items())
        ]
        terms = {"cause": "correction", "revision": body["revision"]}
        self._slips.settle(slips, hands, terms, never_sent)


_CHECKS: Mapping[str, tuple[str, Callable[[Auditor, Stored, Body], None]]] = {
    "Scanned": ("input", Auditor._scanned),
    "Felt": ("input", Auditor._filmed),
    "Action": ("input", Auditor._acted),
    "Booted": ("input", Auditor._rules_set),
    "Reconfigured": ("input", Auditor._rules_set),
    "TailLost": ("input", Auditor._tail_lost),
    "carried": ("note", Auditor._carried),
    "shoe-ended": ("event", Auditor._shoe_ended),
    "betting-opened": ("event", Auditor._opened),
    "betting-closed": ("event", Auditor._closed),
    "slip": ("ledger", Auditor._slip),
    "settlement": ("ledger", Auditor._settlement),
    "reading": ("note", Auditor._reading),
    "card": ("event", Auditor._card),
    "card-turned": ("event", Auditor._card),
    "card-removed": ("event", Auditor._card_removed),
    "result": ("event", Auditor._ending),
    "irregularity": ("event", Auditor._irregularity),
    "void": ("event", Auditor._void),
    "correction": ("event", Auditor._correction),
}
