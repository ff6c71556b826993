"""One terminal's conversation with one table. It has no socket or clock of its own."""

import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import islice

from controller.mqtt.messages import Accepted, Events, Refused, Settlement, State
from controller.mqtt.requests import BetRequest, SyncRequest
from controller.terminal.payments import NoPayments, Payments
from controller.terminal.resending import Backoff, OpenBets
from controller.terminal.updates import Bookmark, Event, StartedOver, Update, read_event

GRACE_SECONDS = 2.0  # for what is known to exist, and may still be on its way

Coup = tuple[int, int]  # shoe, coup


@dataclass
class _Unsettled:
    after: int  # the last event before the first of these slips
    seats: set[int] = field(default_factory=set)


@dataclass
class _CatchUp:
    request: SyncRequest
    ended: dict[Coup, set[int]]  # seats whose settlements, if they have any, will be in the answer
    anchor: tuple[int, str | None]  # the last event given, which the journal must still have
    anchored: bool
    backoff: Backoff = field(default_factory=Backoff)


def newcomer(state: State) -> Bookmark:
    since = (state.shoe, state.coup + (state.phase == "result"))
    return Bookmark(
        seq=state.seq, time=state.event_time, owed_after=state.seq, since=since, paid=[]
    )


class Conversation:
    """Call `advance` after each of the other calls, and now and then besides."""

    def __init__(
        self,
        table: str,
        bookmark: Bookmark,
        send: Callable[[str], None],
        tell: Callable[[Update], None],
        *,
        own_books: bool = False,
    ) -> None:
        self._table, self._send, self._tell = table, send, tell
        self._bets = OpenBets()
        self._new_payments = NoPayments if own_books else Payments
        self._state: State | None = None
        self._open_at(bookmark)

    def _open_at(self, bookmark: Bookmark) -> None:
        self._seq, self._time = bookmark.seq, bookmark.time
        self._payments = self._new_payments(self._table, bookmark.since, bookmark.paid)
        self._unsettled: dict[Coup, _Unsettled] = {}
        self._ended = (0, 0)  # the last coup known to be over
        # Settlements after this event may have been missed, until a catch-up says otherwise.
        self._doubt_after: int | None = bookmark.owed_after
        self._catch_up: _CatchUp | None = None
        self._behind = True
        self._lagging_since: float | None = None

    def bookmark(self) -> Bookmark:
        return Bookmark(
            seq=self._seq,
            time=self._time,
            owed_after=self._owed_after(),
            since=self._payments.since,
            paid=self._payments.rows(),
        )

    def bet(self, request: BetRequest, answered: Callable[[Accepted | Refused], None]) -> None:
        self._bets.add(request, self._seq, answered)

    def expect(self, coup: Coup, seat: int) -> None:
        self._unsettled.setdefault(coup, _Unsettled(self._owed_after())).seats.add(seat)

    def resume(self) -> None:
        """The broker or the table is back, and anything may have been lost meanwhile."""
        self._doubt(self._seq)
        self._catch_up = None
        self._bets.hurry()

    def on_state(self, state: State) -> None:
        self._state = state

    def on_event(self, event: Event) -> None:
        if event.seq > self._seq + 1:
            self._doubt(self._seq)
        # While catching up, the next number may belong to another journal.
        elif event.seq == self._seq + 1 and (self._catch_up or self._behind):
            self._behind = True
        elif event.seq == self._seq + 1:
            self._give(event)
            if event.type == "correction":
                self._doubt(event.seq)

    def on_reply(self, reply: Accepted | Refused | Settlement | Events) -> None:
        if isinstance(reply, Settlement):
            self._settle(reply)
        elif isinstance(reply, Events):
            if self._catch_up and reply.id == self._catch_up.request.id:
                self._read_page(self._catch_up, reply)
        elif isinstance(reply, Refused) and reply.reason == "rate":
            self._bets.postpone(reply.id)
        else:
            self._answer(reply)

    def advance(self, now_seconds: float) -> None:
        """Send what is due."""
        if not self._lagging():
            self._lagging_since = None
        elif self._lagging_since is None:
            self._lagging_since = now_seconds
        elif now_seconds - self._lagging_since >= GRACE_SECONDS and not self._catch_up:
            self._lagging_since = None
            self._doubt(self._seq)
        if self._behind and not self._catch_up:
            self._behind = False
            # One event early, to see that this is still the same journal.
            after = max(0, min(self._owed_after(), self._seq - 1))
            anchor = (self._seq, self._time)
            ended = {coup: set(self._unsettled[coup].seats) for coup in self._overdue()}
            self._catch_up = _CatchUp(_sync(after), ended, anchor, self._seq == 0)
        for request in self._bets.due(now_seconds):
            self._send(request.model_dump_json(exclude_none=True))
        if self._catch_up and self._catch_up.backoff.due <= now_seconds:
            self._catch_up.backoff.sent(now_seconds)
            self._send(self._catch_up.request.model_dump_json())

    def _owed_after(self) -> int:
        places = [self._seq, *(slips.after for slips in self._unsettled.values())]
        places += [oldest.after for oldest in islice(self._bets, 1)]
        return min(places if self._doubt_after is None else [*places, self._doubt_after])

    def _overdue(self) -> list[Coup]:
        return [coup for coup in self._unsettled if coup <= self._ended]

    def _lagging(self) -> bool:
        """A lost last event or settlement leaves no gap to be seen."""
        return bool(self._state and self._state.seq > self._seq) or bool(self._overdue())

    def _doubt(self, after: int) -> None:
        self._behind = True
        self._doubt_after = after if self._doubt_after is None else min(after, self._doubt_after)

    def _give(self, event: Event) -> None:
        self._seq, self._time = event.seq, event.time
        if event.type in ("result", "void"):
            self._ended = (event.shoe, event.coup)
        elif event.type == "shoe-started":
            self._ended = (event.shoe, 0)
            self._payments.start_shoe(event.shoe)
        self._tell(event)

    def _settle(self, settlement: Settlement) -> None:
        self._expect_nothing((settlement.shoe, settlement.coup), {settlement.seat})
        if settled := self._payments.take(settlement):
            self._tell(settled)

    def _answer(self, reply: Accepted | Refused) -> None:
        if (bet := self._bets.close(reply.id)) is None:
            return
        coup, seat = (bet.request.shoe, bet.request.coup), bet.request.seat
        if isinstance(reply, Accepted):
            if bet.request.bets and (*coup, seat) not in self._payments:
                slips = self._unsettled.setdefault(coup, _Unsettled(bet.after))
                slips.after = min(slips.after, bet.after)
                slips.seats.add(seat)
            else:
                self._expect_nothing(coup, {seat})
        bet.answered(reply)

    def _expect_nothing(self, coup: Coup, seats: set[int]) -> None:
        if slips := self._unsettled.get(coup):
            slips.seats -= seats
            if not slips.seats:
                del self._unsettled[coup]

    def _read_page(self, catch_up: _CatchUp, page: Events) -> None:
        events = [read_event(self._table, message) for message in page.events]
        seq, time = catch_up.anchor
        reached = next((event for event in events if event.seq >= seq), None)
        if not catch_up.anchored and (reached or not page.more):
            if reached is None or (reached.seq == seq and time not in (None, reached.time)):
                self._start_over()
                return
            catch_up.anchored = True
        # The table's own word has no gaps but those that it means: a lost tail, or an archive.
        for event in events:
            if event.seq > self._seq:
                self._give(event)
        for settlement in page.settlements:
            self._settle(settlement)
        if page.more and events:
            catch_up.request, catch_up.backoff = _sync(events[-1].seq), Backoff()
            return
        self._catch_up = None
        if not self._behind:
            self._doubt_after = None
        for coup, seats in catch_up.ended.items():
            self._expect_nothing(coup, seats)

    def _start_over(self) -> None:
        """Until the new journal's own `state` is here, the question is simply put again."""
        state = self._state
        if state and (state.seq, state.event_time) != (self._seq, self._time):
            self._open_at(newcomer(state))
            for bet in self._bets:
                bet.after = 0
            self._tell(StartedOver(self._table))


def _sync(after: int) -> SyncRequest:
    return SyncRequest(id=uuid.uuid4().hex, type="sync", after=after)
