"""The order in which the table hears things, and when it is told of a stall."""

from types import SimpleNamespace

import pytest

from controller.daemon.inbox import READ_AHEAD_BYTES, Inbox
from controller.daemon.pacing import Pacer
from controller.daemon.stalls import FROZEN_MS, GLANCE_MS, SLOW_MS
from controller.table.inputs import Action, Bet, Moment, Stalled, Tick

SLIP = Bet("a", 1, 1, 1, 1, {"player": 100})


class Loop:
    """The loop's policy on a clock that the test moves, beside a table that has no timer."""

    def __init__(self):
        self.ms = 0
        self.inbox = Inbox(lambda: Moment(self.ms, self.ms))
        keeper = SimpleNamespace(failure=None, state=SimpleNamespace(timer=None))
        self.pacer = Pacer(SimpleNamespace(keeper=keeper, fence=None), self.inbox)
        self.inbox.glance()
        self.heard()

    def run_until(self, ms, every_ms=GLANCE_MS):
        while self.ms < ms:
            self.ms = min(ms, self.ms + every_ms)
            self.inbox.glance()

    def commit(self, data, until_ms, meanwhile=()):
        self.inbox.put_bytes(data)
        batch = self.inbox.take(0)
        for ms, arrival in meanwhile:
            self.run_until(ms)
            self.inbox.put(arrival)
        self.run_until(until_ms)
        self.inbox.finished(batch, [])

    def heard(self):
        heard = []
        while batch := self.pacer.batch(self.inbox.take(0)):
            self.inbox.finished(batch, [])
            heard += [(what, at.steady_ms) for what, at in batch if what != Tick()]
        return heard


@pytest.fixture
def loop():
    return Loop()


def test_a_busy_machine_is_no_stall(loop):
    loop.run_until(60_000, every_ms=FROZEN_MS)
    loop.inbox.put(SLIP)
    assert loop.heard() == [(SLIP, 60_000)]


def test_a_slow_commit_is_no_stall_for_what_came_early_in_it(loop):
    loop.commit(b"last card", 3500, [(1000, b"overdraw")])
    assert loop.heard() == [(b"overdraw", 1000)]


def test_what_comes_late_in_a_slow_commit_is_told_as_such_in_its_place(loop):
    late = SLOW_MS + 1
    loop.commit(b"last card", 9000, [(200, b"early"), (late, b"late")])
    assert loop.heard() == [(b"early", 200), (Stalled(0), late), (b"late", late)]


def test_a_port_that_is_left_unread_during_a_commit_is_a_stall(loop):
    loop.commit(bytes(READ_AHEAD_BYTES), 1000)
    assert loop.heard() == [(Stalled(0), 1000)]


@pytest.mark.parametrize("first", ["the glance", "the slips"])
def test_a_freeze_is_told_first_and_once_whichever_thread_wakes(loop, first):
    loop.ms = 1000
    if first == "the glance":
        loop.inbox.glance()
    for _ in range(300):
        loop.inbox.put(SLIP)
    assert loop.heard() == [(Stalled(0), 1000), *[(SLIP, 1000)] * 300]


@pytest.mark.parametrize("given", [SLIP, Action("end-burn")])
def test_a_slip_or_a_press_waits_for_a_card_that_is_in_the_port(loop, given):
    port = [b"card"]
    loop.inbox.scanner_has_unread = lambda: bool(port)
    loop.inbox.put(given)
    assert loop.heard() == []
    loop.inbox.put_bytes(port.pop())
    assert loop.heard() == [(b"card", 0), (given, 0)]


def test_a_port_that_is_never_emptied_counts_as_a_stall(loop):
    loop.inbox.scanner_has_unread = lambda: True
    loop.inbox.put(SLIP)
    heard = []
    while not heard:
        loop.run_until(loop.ms + loop.pacer.wait_ms())
        heard = loop.heard()
    assert heard == [(Stalled(0), loop.ms), (SLIP, loop.ms)]
    assert FROZEN_MS < loop.ms < 2 * FROZEN_MS
