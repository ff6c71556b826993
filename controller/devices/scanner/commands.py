"""Commands to an Angel Eye, as a conversation: one at a time, and again until it says yes. Pure."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from firmware_protocol import angel_eye
from firmware_protocol.angel_eye import Answer
from firmware_protocol.messages import Cleared, Erred, Locked, Message

ANSWER_MS = 1000
RETRY_MS = 250  # after a refusal
SLOW_RETRY_MS = 1000  # once the refusal is lasting
LASTING_TRIES = 3

_CAUSES = {angel_eye.BAD_CHECKSUM: "bad checksum", angel_eye.BUSY: "busy"}
_LOCKS = {True: "lock", False: "unlock"}


@dataclass
class _Order:
    """A command that the shoe has yet to accept."""

    words: str
    data: bytes
    due_ms: int = 0
    failures: int = 0
    refusal: Answer | None = None  # of the last try; `None` if that had no answer


class Commands:
    def __init__(self, *, locks: bool) -> None:
        self._locks = locks
        self._locked = False  # as the table wants it
        self._lock: _Order | None = None
        self._clears: dict[int, _Order] = {}
        self._asked: _Order | None = None
        self._over_stx = True
        self._unanswered = 0
        self._has_answered = False
        self.start_again()

    def start_again(self) -> None:
        """The link is new, so nothing is known of the lock."""
        self._asked, self._unanswered = None, 0
        self._order_lock()

    def want(self, *, locked: bool) -> None:
        """A command that is no longer wanted is dropped: late, it would act on another coup."""
        if locked != self._locked:
            self._locked = locked
            self._order_lock()

    def clear(self, errors: Iterable[int]) -> None:
        for code in errors:
            self._clears.setdefault(
                code, _Order(f"clear error {code}", angel_eye.clear_error(code))
            )

    def _order_lock(self) -> None:
        if self._locks:
            data = angel_eye.lock() if self._locked else angel_eye.unlock()
            # The failures carry over, or a shoe that refuses both would be well twice a coup.
            failed = (self._lock.failures, self._lock.refusal) if self._lock else (0, None)
            self._lock = _Order(_LOCKS[self._locked], data, 0, *failed)

    def _orders(self) -> list[_Order]:
        return [order for order in (self._lock, *self._clears.values()) if order]

    @property
    def may_be_locked(self) -> bool:
        return self._locks and self._has_answered and (self._locked or self._lock is not None)

    def to_send(self, now_ms: int) -> bytes:
        """The next command, if it is time for one."""
        if self._asked:
            if now_ms < self._asked.due_ms:
                return b""
            self._unanswered += 1
            self._failed(None)
        order = min(self._orders(), key=lambda order: order.due_ms, default=None)
        if order is None or now_ms < order.due_ms:
            return b""
        self._asked, order.due_ms = order, now_ms + ANSWER_MS
        return angel_eye.with_checksum(order.data, over_stx=self._over_stx)

    def answered(self, answer: Answer, now_ms: int) -> None:
        order = self._asked
        if order is None:
            if not answer.accepted and not self._lock:
                self._order_lock()  # the yes that was taken for the lock's was a late one
            return
        self._unanswered, self._has_answered = 0, True
        if answer.accepted:
            self._asked = None
            if order is self._lock:
                self._lock = None
            self._clears = {code: one for code, one in self._clears.items() if one is not order}
            return
        self._failed(answer)
        order.due_ms = now_ms + (RETRY_MS if order.failures < LASTING_TRIES else SLOW_RETRY_MS)
        if answer.code == angel_eye.BAD_CHECKSUM:
            self._over_stx = not self._over_stx
            if order.failures == 1:
                order.due_ms = now_ms

    def _failed(self, refusal: Answer | None) -> None:
        if self._asked:
            self._asked.failures += 1
            self._asked.refusal = refusal
        self._asked = None

    def heard(self, messages: Sequence[Message], *, restarted: bool) -> None:
        """The shoe sent a frame, so it is there, whatever it makes of commands."""
        if self._unanswered:
            self._has_answered = False
        if not all(isinstance(message, Locked | Erred | Cleared) for message in messages):
            self._clears.clear()  # it has gone on, so the error was cleared at the shoe
        if restarted and not self._lock:
            self._order_lock()

    @property
    def gone_silent(self) -> bool:
        """A shoe that never answered may have no wire for it. One that stops has lost its cable."""
        return self._has_answered and self._unanswered >= LASTING_TRIES

    def trouble(self) -> tuple[str, str] | None:
        """A status and its detail, if a command keeps failing."""
        for order in self._orders():
            if order.failures < LASTING_TRIES:
                continue
            if order.refusal is None:
                return "silent", f"the shoe does not answer the command to {order.words}"
            detail, code = f"the shoe refuses to {order.words}", order.refusal.code
            if code is not None:
                detail += f": {_CAUSES.get(code, 'unknown cause')} (code {code:02X})"
            return "refusing", detail
        return None
