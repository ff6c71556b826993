"""The publisher's policy: what is sent, when, and what follows from the broker's answer.

It follows the journal, and moves its mark when the broker acknowledges. It has no socket, thread
or clock of its own, so the simulation runs it just as the daemon does.
"""

from collections import OrderedDict, deque
from collections.abc import Callable
from typing import Literal, NamedTuple, Protocol

from controller.journal.writer import Journal
from controller.mqtt import replies
from controller.mqtt.window import PATIENCE_MS, Window

WINDOW = 256  # unacknowledged messages, unless the broker asks for fewer; the rest wait on disk
ALIVE_SECONDS = 4  # what `state` promises
REPEAT_MS = 3000  # less than that, since `advance` may come only once a second
RETRY_MS = 500
DENIED_RETRY_MS = 3000
ANSWER_TROUBLE_MS = 10_000  # no answer is sent again, so its trouble cannot wait for a success
MOST_ANSWER_BYTES = 16 << 20
NO_LIMIT = 2**63 - 1

FIRST_FAILURE, PACKET_TOO_LARGE = 0x80, 0x95  # of MQTT 5's reason codes


class Trouble(NamedTuple):
    status: str
    detail: str


# These are about the message itself, so waiting will not help, and other messages may still pass.
_LASTING = {
    0x87: Trouble("denied", "the broker's ACL denies a topic of ours"),
    0x90: Trouble("rejected", "the broker does not accept the name of a topic"),
    PACKET_TOO_LARGE: Trouble("rejected", "a message is larger than the broker accepts"),
    0x99: Trouble("rejected", "the broker does not accept the format of a message"),
}
_PASSING = {0x97: Trouble("quota", "the broker's quota is full, so messages wait in the journal")}
_SILENCE = Trouble(
    "unacknowledged", f"the broker did not acknowledge a message within {PATIENCE_MS // 1000} s"
)

Kind = Literal["record", "state", "status", "answer"]


class Session(Protocol):
    """One connection to the broker. Nothing published on it is carried over to the next."""

    def publish(self, topic: str, payload: str, *, retain: bool = False) -> int:
        """Publish under the table's topic. Gives the id that the acknowledgement will bear."""

    def abandon(self, why: str) -> None:
        """End this connection, so that another is made."""


class _Message(NamedTuple):
    kind: Kind
    topic: str
    payload: str
    record: int = 0
    last: bool = True  # of the messages for that record


class Outbox:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self.mark: int = journal.mark("sent") or 0  # the broker has every record up to this one
        # Nothing that rests on a later record leaves: no record, state or reply. Whoever raises
        # it calls `send_records` and `send_state`.
        self.upto = NO_LIMIT
        self.may_send: Callable[[], bool] = lambda: True  # asked just before each message
        self.head: int | None = None  # the last record that `sync` may give; read by its thread
        self._now_ms = 0
        self._troubles: dict[Kind, Trouble] = {}
        self._failed_record = self._answer_failed_ms = 0
        self._retained: dict[Kind, str] = {}
        self._next_state: _Message | None = None  # it waits for `upto`
        self.attach(None)

    @property
    def trouble(self) -> Trouble | None:
        """It stands, even over a new connection, until what failed has succeeded."""
        return next(iter(self._troubles.values()), None)

    def attach(self, session: Session | None, window: int = WINDOW) -> None:
        """Start again from the mark."""
        self.session, self.head = session, None
        self._window: Window[_Message] = Window(min(window, WINDOW))
        self._others: deque[_Message] = deque()  # all that waits to be sent, except records
        self._next_answers: deque[_Message] = deque()  # they wait for `upto`
        self._answer_bytes = 0
        self._under_way: set[Kind] = set()  # the retained topics that are waiting or in flight
        self._sent: dict[Kind, str] = {}
        self._again_ms: dict[Kind, int] = {}
        self._records_turn = True
        self._rewind()

    def _rewind(self, pause_ms: int = 0) -> None:
        self._cursor, self._paused_until_ms = self.mark, self._now_ms + pause_ms
        self._ready: deque[_Message] = deque()
        self._unmarked: OrderedDict[int, _Message] = OrderedDict()  # by message id
        self._accepted: set[int] = set()
        self._denied: _Message | None = None  # the mark waits for it, while others go on
        self._denied_ms = 0

    def advance(self, now_ms: int) -> None:
        """Call it after the acknowledgements that came by then, and about once a second."""
        self._now_ms = now_ms
        if self.session and (late := self._window.overdue(now_ms)):
            # MQTT lets a message be sent again only on a new connection.
            self._blame(late, _SILENCE)
            self.session.abandon(_SILENCE.detail)
            self.attach(None)
        if self._denied and now_ms >= self._denied_ms + DENIED_RETRY_MS:
            self._denied_ms = now_ms
            self._ready.appendleft(self._denied)
        if now_ms >= self._answer_failed_ms + ANSWER_TROUBLE_MS:
            self._troubles.pop("answer", None)

    def send_records(self) -> None:
        if self.session:
            self.head = min(self._journal.last_id, self.upto)
            self._send()

    def send_state(self, state: str | None = None) -> None:
        """Even unchanged it is sent every few seconds, which proves that the table is alive."""
        if state:
            self._next_state = _Message("state", "state", state, self._journal.last_id)
        if self._next_state and self._next_state.record <= self.upto:
            self._retained["state"], self._next_state = self._next_state.payload, None
        if not self._next_state:  # one that is out of date is not repeated
            self._keep("state")

    def amend_state(self, amended: Callable[[str], str]) -> None:
        """Send the last state again, changed, if a later one has to wait."""
        if self._next_state and "state" in self._retained:
            self._retained["state"] = amended(self._retained["state"])
            self._keep("state")

    def send_online(self) -> None:
        """Never before this connection's first state."""
        if "state" in self._sent:
            self._retained["status"] = "online"
            self._keep("status")

    def called_offline(self) -> None:
        self._sent.pop("status", None)

    def reply(self, asker: str, payload: str) -> None:
        """A reply that is lost is asked for again, so none is kept."""
        if self.session and self._answer_bytes < MOST_ANSWER_BYTES:
            self._answer_bytes += len(payload)
            topic = replies.reply_topic(asker)
            self._next_answers.append(_Message("answer", topic, payload, self._journal.last_id))
            self._send()

    def _keep(self, kind: Kind) -> None:
        """Only the newest value of a retained topic matters, so one at most is on its way."""
        changed = self._retained.get(kind) != self._sent.get(kind)
        due = changed or self._now_ms >= self._again_ms.get(kind, NO_LIMIT)
        if self.session and due and kind not in self._under_way:
            self._under_way.add(kind)
            self._others.appendleft(_Message(kind, kind, ""))
            self._send()

    def _send(self) -> None:
        """When the window is short, records and the rest take turns, so neither is starved."""
        while self._next_answers and self._next_answers[0].record <= self.upto:
            self._others.append(self._next_answers.popleft())
        while self.session and self._window.has_room and self.may_send():
            wanted = self._records_turn or not self._others
            message = (wanted and self._next_record()) or self._next_other()
            if message is None:
                return
            self._records_turn = message.kind != "record"
            retain = message.kind in self._retained
            message_id = self.session.publish(message.topic, message.payload, retain=retain)
            self._window.add(message_id, message)
            if message.kind == "record" and not self._denied:
                self._unmarked[message_id] = message

    def _next_record(self) -> _Message | None:
        # After a failure they go singly, so that nothing more overtakes the one that failed.
        most = 1 if "record" in self._troubles else WINDOW
        if self._now_ms < self._paused_until_ms or len(self._unmarked) >= most:
            return None
        if not self._ready and self.head is not None and self._cursor < self.head:
            self._read_ahead(self.head)
        return self._ready.popleft() if self._ready else None

    def _read_ahead(self, head: int) -> None:
        records = self._journal.outgoing(self._cursor, WINDOW)
        self._cursor = min(head, records[-1].id) if len(records) == WINDOW else head
        for record in records:
            if record.id > head:
                break
            if record.type == "settlement" and record.key:
                topic, text = replies.reply_topic(record.key), replies.settlement(record)
                self._ready.append(_Message("record", topic, text, record.id, last=False))
            self._ready.append(_Message("record", record.kind, record.body, record.id))

    def _next_other(self) -> _Message | None:
        if not self._others:
            return None
        message = self._others.popleft()
        if message.kind == "answer":
            self._answer_bytes -= len(message.payload)
            return message
        self._sent[message.kind] = payload = self._retained[message.kind]
        self._again_ms[message.kind] = (
            self._now_ms + REPEAT_MS if message.kind == "state" else NO_LIMIT
        )
        return message._replace(payload=payload)

    def acknowledged(self, message_id: int, code: int) -> None:
        if (message := self._window.remove(message_id)) is None:
            return
        self._under_way.discard(message.kind)
        if code >= FIRST_FAILURE:
            self._failed(message_id, message, code)
        elif message.kind != "record":
            self._troubles.pop(message.kind, None)
        elif message == self._denied:
            self._rewind()
        elif message_id in self._unmarked:
            self._accepted.add(message_id)
            self._move_mark()

    def _move_mark(self) -> None:
        while self._unmarked and (oldest := next(iter(self._unmarked))) in self._accepted:
            self._accepted.remove(oldest)
            if (message := self._unmarked.pop(oldest)).last:
                self.mark = message.record
        if self.mark >= self._failed_record:
            self._troubles.pop("record", None)

    def _failed(self, message_id: int, message: _Message, code: int) -> None:
        unknown = Trouble("rejected", f"the broker refused a message, with reason code {code:#x}")
        trouble = _LASTING.get(code) or _PASSING.get(code, unknown)
        if message.kind != "record":
            self._blame(message, trouble)
            if message.kind != "answer":
                self._again_ms[message.kind] = self._now_ms + RETRY_MS
        elif message_id in self._unmarked:  # any other is to be sent again as it is
            self._blame(message, trouble)
            if code in _LASTING:
                self._unmarked.clear()
                self._accepted.clear()
                self._denied, self._denied_ms = message, self._now_ms
            else:
                self._rewind(RETRY_MS)

    def _blame(self, message: _Message, trouble: Trouble) -> None:
        self._troubles[message.kind] = trouble
        if message.kind == "record":
            self._failed_record = message.record
        elif message.kind == "answer":
            self._answer_failed_ms = self._now_ms
