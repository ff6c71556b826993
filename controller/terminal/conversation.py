"""One terminal's conversation with one table. It has no socket or clock of its own."""

import uuid
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from math import inf

from controller.mqtt.messages import Accepted, Events, Refused, Settlement, State
from controller.mqtt.requests import BetRequest, SyncRequest
from controller.terminal.payments import Payments, Seat
from controller.terminal.updates import Bookmark, Event, StartedOver, Update, read_event

FIRST_WAIT_SECONDS = 1.0
LONGEST_WAIT_SECONDS = 8.0
GRACE_SECONDS = 2.0  # for what is known to exist, and may still be on its way


@dataclass
class _Asking:
    request: BetRequest | SyncRequest
    after: int  # the last event before it was made
    answered: Callable[[Accepted | Refused], None] = lambda _: None
    due: float = -inf
    wait: float = FIRST_WAIT_SECONDS


@dataclass
class _CatchUp:
    asking: _Asking
    ended: set[Seat]  # slips whose settlements, if they have any, will be in the answer
    anchor: tuple[int, str | None]  # the last event given, which the journal must still have
    anchored: bool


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
    ) -> None:
        self._table, self._send, self._tell = table, send, tell
        self._bets: dict[int, deque[_Asking]] = {}
        self._state: State | None = None
        self._open_at(bookmark)

    def _open_at(self, bookmark: Bookmark) -> None:
        self._seq, self._time = bookmark.seq, bookmark.time
        self._payments = Payments(self._table, bookmark.since, bookmark.paid)
        self._unsettled: dict[Seat, int] = {}  # each with the last event before its slip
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
        """A seat's bets go one at a time, or a resent one could replace a later one."""
        asking = _Asking(request, self._seq, answered)
        self._bets.setdefault(request.seat, deque()).append(asking)

    def resume(self) -> None:
        """The broker or the table is back, and anything may have been lost meanwhile."""
        self._doubt(self._seq)
        self._catch_up = None
        for queue in self._bets.values():
            queue[0].due, queue[0].wait = -inf, FIRST_WAIT_SECONDS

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
            if self._catch_up and reply.id == self._catch_up.asking.request.id:
                self._read_page(self._catch_up, reply)
        elif isinstance(reply, Accepted) or reply.reason != "rate":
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
            self._catch_up = _CatchUp(_sync(after), self._overdue(), anchor, self._seq == 0)
        askings = [queue[0] for queue in self._bets.values()]
        for asking in askings + ([self._catch_up.asking] if self._catch_up else []):
            if asking.due <= now_seconds:
                asking.due = now_seconds + asking.wait
                asking.wait = min(2 * asking.wait, LONGEST_WAIT_SECONDS)
                self._send(asking.request.model_dump_json())

    def _owed_after(self) -> int:
        places = [self._seq, *self._unsettled.values()]
        places += [queue[0].after for queue in self._bets.values()]
        return min(places if self._doubt_after is None else [*places, self._doubt_after])

    def _overdue(self) -> set[Seat]:
        return {seat for seat in self._unsettled if seat[:2] <= self._ended}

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
        self._unsettled.pop((settlement.shoe, settlement.coup, settlement.seat), None)
        if settled := self._payments.take(settlement):
            self._tell(settled)

    def _answer(self, reply: Accepted | Refused) -> None:
        for number, queue in self._bets.items():
            request = queue[0].request
            if isinstance(request, BetRequest) and request.id == reply.id:
                asking, seat = queue.popleft(), (request.shoe, request.coup, number)
                if not queue:
                    del self._bets[number]
                if isinstance(reply, Accepted):
                    self._unsettled.pop(seat, None)
                    if request.bets and seat not in self._payments:
                        self._unsettled[seat] = asking.after
                asking.answered(reply)
                return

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
            catch_up.asking = _sync(events[-1].seq)
            return
        self._catch_up = None
        if not self._behind:
            self._doubt_after = None
        for seat in catch_up.ended:
            self._unsettled.pop(seat, None)

    def _start_over(self) -> None:
        """Until the new journal's own `state` is here, the question is simply put again."""
        state = self._state
        if state and (state.seq, state.event_time) != (self._seq, self._time):
            self._open_at(newcomer(state))
            for queue in self._bets.values():
                for asking in queue:
                    asking.after = 0
            self._tell(StartedOver(self._table))


def _sync(after: int) -> _Asking:
    return _Asking(SyncRequest(id=uuid.uuid4().hex, type="sync", after=after), after)
