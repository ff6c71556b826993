"""The publisher. It follows the journal, and moves its mark when the broker acknowledges."""

from collections import OrderedDict
from typing import Protocol

from controller.journal.reader import Reader
from controller.mqtt import replies

WINDOW = 256  # unacknowledged messages; all the rest wait on disk


class Session(Protocol):
    """One connection to the broker. Nothing published on it is carried over to the next."""

    def publish(self, topic: str, payload: str, *, retain: bool = False) -> int:
        """Publish under the table's topic. Gives the id that the acknowledgement will bear."""


class Outbox:
    def __init__(self, journal: Reader) -> None:
        self._journal = journal
        self.mark: int = journal.mark("sent") or 0
        self.session: Session | None = None
        self.denied = False
        self._cursor = self.mark
        self._in_flight: OrderedDict[int, int] = OrderedDict()  # message id: the mark it allows
        self._acknowledged: set[int] = set()
        self._state = self._state_sent = ""
        self._state_in_flight: int | None = None

    def attach(self, session: Session | None) -> None:
        """Start again from the mark."""
        self.session, self.denied, self._cursor = session, False, self.mark
        self._in_flight.clear()
        self._acknowledged.clear()
        self._state_sent, self._state_in_flight = "", None

    def acknowledged(self, message_id: int, accepted: bool) -> None:
        if message_id == self._state_in_flight:
            self._state_in_flight = None
        elif message_id in self._in_flight:
            # What the broker denied is sent again on the next connection.
            self.denied = self.denied or not accepted
            self._acknowledged.add(message_id)
            while self._in_flight and (oldest := next(iter(self._in_flight))) in self._acknowledged:
                self._acknowledged.remove(oldest)
                allowed = self._in_flight.pop(oldest)
                if not self.denied:
                    self.mark = allowed

    def send_records(self) -> None:
        room = WINDOW - len(self._in_flight)
        if self.session is None or room <= 0:
            return
        publish = self.session.publish
        for record in self._journal.outgoing(self._cursor, room):
            if record.type == "settlement" and record.key:
                sent = publish(replies.reply_topic(record.key), replies.settlement(record))
                self._in_flight[sent] = record.id - 1
            self._in_flight[publish(record.kind, record.body)] = self._cursor = record.id

    def send_state(self, state: str | None = None) -> None:
        """Only the newest state matters, so one at most is ever on its way."""
        self._state = state or self._state
        if self.session and self._state != self._state_sent and self._state_in_flight is None:
            self._state_in_flight = self.session.publish("state", self._state, retain=True)
            self._state_sent = self._state

    def reply(self, asker: str, payload: str) -> None:
        """A reply that is lost is asked for again, so none is kept."""
        if self.session:
            self.session.publish(replies.reply_topic(asker), payload)
