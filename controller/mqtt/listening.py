"""The connections that requests come in on, and the way past a flood.

A broker can pass on a flood faster than paho can read it, and no subscription can leave out one
name. So during a flood the other terminals are subscribed to by name, where it cannot delay them.
"""

import re
import threading
import time
from collections import OrderedDict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from math import inf
from typing import Protocol

from controller.errors import CannotRun
from controller.mqtt import replies
from controller.mqtt.arrivals import Reply, Reported
from controller.mqtt.intake import MOST_NAMES, Intake
from controller.mqtt.requests import LONGEST_NAME
from controller.mqtt.session import IDLE_SECONDS, Session, wait
from controller.mqtt.window import Window

EVERYONE = ("terminal/+/request", "ledger/request")
NAMES_AT_ONCE = 100
PACING_SECONDS = 0.004
RETRY_SECONDS = 1.0
BEHIND_SECONDS = 0.7  # of reading without coming to the end; less than a terminal's first wait
OVERLOADED_SECONDS = 2.0
BACKLOG_SECONDS = 3.0
SKIM_SECONDS = 3.0
SKIM_BYTES = 1 << 18
MOST_PAGES_IN_FLIGHT = 8
SHARED_PAGE_SECONDS = 0.01
MOST_COPIES = 20_000

_WELL = Reported("terminals", "ok")
_OVERLOADED = Reported("terminals", "overloaded", "requests come faster than they can be read")


class Opener(Protocol):
    def __call__(self, *, capped: bool) -> Session: ...


def listen(session: Session) -> Session:
    if not all(session.granted(session.subscribe(EVERYONE))):
        session.close()
        raise ConnectionError(f"the broker's ACL does not let the table read under {session.root}")
    return session


def _requests(session: Session) -> Iterator[tuple[str, bytes]]:
    while session.messages:
        topic, payload, retained = session.messages.popleft()
        if not retained:  # a retained request is an old one
            match topic.split("/"):
                case ["terminal", name, "request"] if name:
                    yield name, payload
                case ["ledger", "request"]:
                    yield replies.WALLET, payload


class _Named:
    """The subscriptions by name on one connection."""

    def __init__(self, session: Session) -> None:
        self._session, self.names = session, set[str]()

    def add(self, names: Iterable[str]) -> None:
        new = [name for name in names if name not in self.names][: 2 * MOST_NAMES - len(self.names)]
        self.names.update(new)
        for at in range(0, len(new), NAMES_AT_ONCE):
            self._session.subscribe(map(replies.request_topic, new[at : at + NAMES_AT_ONCE]))

    def remove(self, names: Iterable[str]) -> None:
        old = list(self.names.intersection(names))
        self.names.difference_update(old)
        for at in range(0, len(old), NAMES_AT_ONCE):
            self._session.unsubscribe(map(replies.request_topic, old[at : at + NAMES_AT_ONCE]))


class _Line:
    """A session that takes requests and sends replies."""

    def __init__(self, session: Session, window: int) -> None:
        self.session, self.named = session, _Named(session)
        self.window: Window[Reply] = Window(window)
        self.behind_seconds, self._drained_at = 0.0, time.monotonic()
        self._ping: int | None = None
        self._spared_until = 0.0

    def spare_backlog(self, now: float) -> None:
        """What waits here now is on no other line, so it is to be read and not skimmed."""
        self._ping, self._spared_until = self.session.ping(), now + BACKLOG_SECONDS

    def may_skim(self, now: float) -> bool:
        spared = now < self._spared_until and not self.session.answered(self._ping)
        return self.behind_seconds > BEHIND_SECONDS and not spared

    def read(self, now: float) -> None:
        if self.session.read():
            self._drained_at = now
        self.behind_seconds = now - self._drained_at
        while self.session.acknowledgements:  # a reply that failed is asked for again
            self.window.remove(self.session.acknowledgements.popleft().message_id)
        if self.window.overdue(int(now * 1000)):
            self.session.abandon("the broker did not acknowledge a reply")

    def send(self, reply: Reply) -> None:
        self.window.add(
            self.session.publish(replies.reply_topic(reply.asker), reply.payload), reply
        )


class OwnConnections:
    """One connection hears everyone. During a flood, a second hears the others by name."""

    def __init__(self, intake: Intake, first: Session, reopen: Opener, publisher: Session) -> None:
        self._intake, self._reopen = intake, reopen
        self._window, self._most_bytes = publisher.receive_maximum, publisher.most_bytes
        self._everyone: _Line | None = _Line(first, self._window)
        self._others: _Line | None = None
        self._copies: OrderedDict[int, _Line] = OrderedDict()  # which line a request first came on
        self._everyone_at = self._others_at = 0.0  # when each may next be opened
        self._skim_until: float | None = None
        self._skimmed = b""
        self._name = re.compile(
            re.escape(first.root.encode())
            + rb"terminal/([^/+#]{1,%d})/request" % (4 * LONGEST_NAME)
        )
        self._capped, self._trouble = False, ""
        self._reported: Reported | None = None
        self._stopping = threading.Event()

    def run(self) -> None:
        try:
            while not self._stopping.is_set():
                self._turn()
        finally:
            for line in filter(None, (self._everyone, self._others)):
                line.session.close()

    def stop(self) -> None:
        self._stopping.set()

    def _turn(self) -> None:
        now = time.monotonic()
        flooders = self._intake.gate.too_fast.names(now)
        self._keep_others(flooders, now)
        self._keep_everyone(flooders, now)
        lines = [line for line in (self._others, self._everyone) if line]
        if self._everyone and self._skim_until is not None:
            self._skim(lines.pop().session, flooders)
        for line in lines:
            line.read(now)
            for asker, payload in _requests(line.session):
                self._take(line, asker, payload, flooders)
        self._intake.hand_over(time.monotonic())
        paged = bool(lines) and self._reply(lines[0])
        self._report(now)
        if not paged and not any(line.behind_seconds for line in lines):
            # A flood is far cheaper to skim in heaps, so its socket does not end the wait.
            soon = self._intake.waiting or self._skim_until is not None
            wait([line.session for line in lines], PACING_SECONDS if soon else IDLE_SECONDS)

    def _take(self, line: _Line, asker: str, payload: bytes, flooders: set[str]) -> None:
        others = None if asker in flooders else self._others
        if others:  # then it may come on both lines
            key = hash((asker, payload))
            if self._copies.pop(key, line) is not line:
                return
            self._copies[key] = line
            if len(self._copies) > MOST_COPIES:
                self._copies.popitem(last=False)
        if self._intake.take(asker, payload, time.monotonic()) and others:
            others.named.add([asker])

    def _reply(self, line: _Line) -> bool:
        """One page at most, and only with nothing unread, since a bet may be waiting there."""
        while line.window.has_room and (refusal := self._intake.next_refusal()):
            line.send(refusal)
        room = line.window.has_room and len(line.window) < MOST_PAGES_IN_FLIGHT
        if room and not line.behind_seconds and (page := self._intake.next_page(self._most_bytes)):
            line.send(page)
            return True
        return False

    def _keep_others(self, flooders: set[str], now: float) -> None:
        line = self._others
        passed = not flooders and self._everyone and self._skim_until is None
        if line and (passed or line.session.trouble or line.behind_seconds > BEHIND_SECONDS):
            self._drop(line)
            self._others = None
            self._copies.clear()
        elif line:
            line.named.remove(flooders)
        elif flooders and now >= self._others_at:
            self._others_at = now + RETRY_SECONDS
            with suppress(OSError, CannotRun):
                self._others = _Line(self._reopen(capped=self._capped), self._window)
                self._others.named.add(self._intake.known_names(but=flooders))
                if self._everyone:
                    self._everyone.spare_backlog(now)

    def _keep_everyone(self, flooders: set[str], now: float) -> None:
        line = self._everyone
        if line and (line.session.trouble or now > (self._skim_until or inf)):
            self._drop(line)
            line = self._everyone = self._skim_until = None
        if line is None and now >= self._everyone_at:
            self._everyone_at = now + RETRY_SECONDS
            try:
                self._everyone = _Line(listen(self._reopen(capped=self._capped)), self._window)
            except (OSError, CannotRun) as error:
                self._trouble = str(error)
        elif line and self._others and flooders and line.may_skim(now):
            self._skim_until = self._skim_until or now + SKIM_SECONDS

    def _drop(self, line: _Line) -> None:
        self._capped |= line.session.overfed
        self._trouble = line.session.trouble or ""
        line.session.close()

    def _skim(self, session: Session, flooders: set[str]) -> None:
        """Too far behind to read the requests, look only for names that have not been heard yet.

        Such a terminal's first request is lost, and it is heard when it asks again. Text in a
        payload may pass for a name, which costs a subscription and no more.
        """
        data = self._skimmed[-8 * LONGEST_NAME :]
        while len(data) < SKIM_BYTES and (more := session.discard(SKIM_BYTES)):
            data += more
        self._skimmed = data
        names = {name.decode(errors="replace") for name in set(self._name.findall(data))}
        if self._others:
            self._others.named.add(name for name in names - flooders if name.isprintable())

    def _report(self, now: float) -> None:
        report = self._intake.flood_report(now) or _WELL
        if self._everyone is None:
            detail = f"the connection for requests is down: {self._trouble}"
            report = Reported("terminals", "down", detail)
        elif report == _WELL and self._everyone.behind_seconds > OVERLOADED_SECONDS:
            report = _OVERLOADED
        if report != self._reported:
            self._reported = report
            self._intake.table.tell(report)


class SharedConnection:
    """Requests on the publisher's own connection. During a flood it hears only known names."""

    def __init__(self, intake: Intake, session: Session) -> None:
        self._intake, self._session = intake, session
        self._named: _Named | None = None
        self._page_at = 0.0
        self._reported: Reported | None = None

    def idle_seconds(self) -> float:
        return PACING_SECONDS if self._intake.waiting else IDLE_SECONDS

    def turn(self, *, drained: bool) -> None:
        intake, tell, now = self._intake, self._intake.table.tell, time.monotonic()
        for asker, payload in _requests(self._session):
            intake.take(asker, payload, now)
        self._avoid(intake.gate.flooders.names(now))
        intake.hand_over(now)
        while refusal := intake.next_refusal():
            tell(refusal)
        if (
            drained
            and now >= self._page_at
            and (page := intake.next_page(self._session.most_bytes))
        ):
            self._page_at = now + SHARED_PAGE_SECONDS
            tell(page)
        if (report := intake.flood_report(now) or _WELL) != self._reported:
            self._reported = report
            tell(report)

    def _avoid(self, flooders: set[str]) -> None:
        if flooders and self._named:
            self._named.remove(flooders)
        elif flooders:
            self._session.unsubscribe(EVERYONE)
            self._named = _Named(self._session)
            self._named.add(self._intake.known_names(but=flooders))
        elif self._named:
            self._named.remove(self._named.names)
            self._named = None
            self._session.subscribe(EVERYONE)
