"""Bugs to plant in the product at run time, to show that the simulation can fail."""

from collections.abc import Callable
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import NamedTuple
from unittest.mock import patch

from controller.daemon import commits, engine, stalls
from controller.daemon.fence import Fence
from controller.daemon.inbox import Inbox
from controller.game import tableau
from controller.mqtt.outbox import NO_LIMIT, Outbox
from controller.studio import holder
from controller.studio.holder import Holder
from controller.studio.spare import Spare
from controller.table import doubts, ending, findings, gaps, invariants, places, shoe, view, wagers
from controller.table.inputs import Bet, Moment, Stalled
from controller.table.state import Slips
from controller.table.trackers import plain_reader
from firmware_protocol import angel_eye
from tests.simulation.house import RIGS
from tests.simulation.world import World
from tests.studio.model import ModelDatabase


class Plant(NamedTuple):
    """Where the bug shows soonest, the promises that it may break first, and the patch."""

    rig: str
    faults: tuple[str, ...]
    promises: set[int]
    patch: Callable
    settings: tuple = ()
    dealer: str = "careful"
    studio: bool = False
    seed: int = 0  # the first that is tried

    def deal(self, rounds):
        for at in range(self.seed, self.seed + rounds):
            seed = at * len(RIGS) + RIGS.index(self.rig)
            World(seed, None, self.faults, self.settings, self.dealer, self.studio).run(coups=25)


def _wrapped(owner, name, wrapper):
    """`wrapper` is given the real function first."""

    def planted():
        real = getattr(owner, name)
        return patch.object(owner, name, lambda *args, **named: wrapper(real, *args, **named))

    return planted


def _replaced(owner, name, value):
    return lambda: patch.object(owner, name, value)


def _together(*plants):
    @contextmanager
    def planted():
        with ExitStack() as stack:
            for plant in plants:
                stack.enter_context(plant())
            yield

    return planted


def _stall_goes_first(real, self, timeout):
    taken, now = real(self, timeout), self.now()
    late = taken and now.steady_ms - taken[0][1].steady_ms > 1000
    return [(Stalled(), now), *taken] if late else taken


def _first_blank(real, state):
    return next((at for at, place in state.coup.cards.items() if not place.value), real(state))


def _keyed_card_outranks(real, self, reading):
    return self if "key" in self.readings and reading.source != "dealer" else real(self, reading)


def _cut_card_ends_an_empty_coup(real, turn):
    real(turn)
    if turn.state.begun and not turn.state.coup.cards:
        shoe.end_shoe(turn)


def _slips_never_wait(real, self, arrival):
    (self._stamp if isinstance(arrival, Bet) else lambda one: real(self, one))(arrival)


def _camera_is_not_heard(real, self, reading):
    return real(self, reading if reading.source != "camera" else replace(reading, card=None))


def _publish_early(real, self, journal, *rest):
    real(self, journal, *rest)
    commit = journal.commit
    journal.commit = lambda: (self.outbox.send_records(), commit())


def _mark_on_sending(real, self):
    real(self)
    self.mark = self._cursor


def _open_until_the_second_card(real, state, bet):
    if len(state.coup.cards) == 1:
        state = state._replace(phase="betting")
    return real(state, bet)


def _show_every_value(real, coup):
    cards = {slot: dealt._replace(public=dealt.value) for slot, dealt in coup.cards.items()}
    return real(coup._replace(cards=cards))


def _release_everything(real, self, outbox):
    real(self, outbox)
    outbox.upto = NO_LIMIT
    outbox.send_records()


def _only_its_own(real, self, standing, now_ms):
    return real(self, standing, now_ms) and not standing.epoch


def _rounded_time(real, given, now, *place):
    return real(given, Moment(now.wall_ms // 1000 * 1000, now.steady_ms), *place)


PLANTS = {
    "a stall is told ahead of an overdraw that came before it": Plant(
        "lines",
        ("slow-commits", "overdraw"),
        {1},
        _together(
            _wrapped(Inbox, "take", _stall_goes_first),
            _replaced(plain_reader, "timely", lambda _: True),
        ),
        (("confirm_results", False), ("result_seconds", 3), ("reveal", "as-drawn")),
        "literal",
    ),
    "a keyed card goes elsewhere than the screen shows, and outranks the shoe": Plant(
        "angel-eye-withheld",
        ("unplugged",),
        {1},
        _together(
            _wrapped(view, "key_slot", _first_blank),
            _wrapped(places.Place, "with_reading", _keyed_card_outranks),
            _replaced(findings, "verdict_mismatch", lambda *_: None),
        ),
        (("reveal", "as-drawn"),),
        "literal",
    ),
    "a dealer overrules the shoe alone": Plant(
        "angel-eye", (), {1}, _replaced(findings, "overruled", lambda *_: False), (), "careless"
    ),
    "the cut card voids a coup whose cards were taken back": Plant(
        "keypad",
        (),
        {1},
        _wrapped(shoe, "cut_card", _cut_card_ends_an_empty_coup),
        (("cut_card", "stop"),),
        "careless",
    ),
    "a slip overtakes a card as the threads wake": Plant(
        "angel-eye",
        ("frozen",),
        {3},
        _together(_wrapped(Inbox, "put", _slips_never_wait), _replaced(stalls, "FROZEN_MS", 3000)),
        (("betting_seconds", 0),),
    ),
    "Banker on 6 stands against a 6 or 7": Plant(
        "camera", (), {1, 4}, lambda: patch.dict(tableau.BANKER_DRAWS_AGAINST, {6: frozenset()})
    ),
    "winnings are rounded up": Plant(
        "angel-eye",
        (),
        {1},
        _wrapped(wagers, "returned", lambda real, *args: real(*args[:-1], "up")),
    ),
    "the camera's disagreement is ignored": Plant(
        "lines+camera",
        ("misread-card",),
        {1},
        _wrapped(places.Place, "with_reading", _camera_is_not_heard),
        (("confirm_results", False),),
    ),
    "a blind spell raises no doubt": Plant(
        "lines",
        ("unplugged", "killed", "ignored-screen"),
        {1},
        _replaced(gaps, "_see_again", lambda *_: None),
        (("confirm_results", False),),
    ),
    "checksums are not checked": Plant(
        "angel-eye",
        ("damaged-copies",),
        {1, 4},
        _wrapped(
            angel_eye, "_parse", lambda real, raw: real(raw[:-2] + angel_eye._checksum(raw[1:-2]))
        ),
    ),
    "events are published before the commit": Plant(
        "angel-eye", (), {2}, _wrapped(engine.Engine, "__init__", _publish_early)
    ),
    "the outbox does not wait for the broker": Plant(
        "angel-eye", ("broker-frozen",), {2}, _wrapped(Outbox, "send_records", _mark_on_sending)
    ),
    "a repeated slip is taken again": Plant(
        "keypad", ("terminal-repeats",), {2}, _replaced(commits, "earlier_answer", lambda *_: None)
    ),
    "a restart forgets the slips": Plant(
        "angel-eye",
        ("killed",),
        {2, 5},
        _wrapped(commits, "recover", lambda real, journal: real(journal)._replace(slips=Slips())),
    ),
    "a lost tail goes unnoticed": Plant(
        "angel-eye", ("lost-tail",), {2}, _replaced(engine, "lost_tail", lambda *_: None)
    ),
    "betting closes a card late": Plant(
        "angel-eye",
        (),
        {3},
        _together(
            _wrapped(wagers, "_refusal", _open_until_the_second_card),
            _replaced(invariants, "is_legal", lambda *_: True),
        ),
    ),
    "slips stand though the first card was missed": Plant(
        "angel-eye", ("lead-out",), {1, 3}, _replaced(ending, "return_slips", lambda _: None)
    ),
    "face-down cards are in the view": Plant(
        "lines", (), {3}, _wrapped(view, "_hands", _show_every_value), (("reveal", "hands"),)
    ),
    "every result is held for the dealer": Plant(
        "angel-eye", (), {4}, _replaced(findings, "_last_check", lambda _: doubts.CONFIRM)
    ),
    "a result is published before the database has it": Plant(
        "lines", (), {2}, _wrapped(Fence, "release", _release_everything), studio=True
    ),
    "a holder speaks on when its lease has run out": Plant(
        "keypad", ("holder-cut-off",), {2}, _replaced(Holder, "holds", lambda *_: True), studio=True
    ),
    "a holder counts its lease as longer than the database does": Plant(
        "keypad",
        ("holder-cut-off", "frozen"),
        {2},
        _replaced(holder, "MARGIN_MS", -5000),
        studio=True,
    ),
    "a spare takes a lease that is still running": Plant(
        "keypad",
        (),
        {2},
        _together(
            _replaced(Spare, "_may_take", lambda *_: True),
            _replaced(ModelDatabase, "may_take", lambda *_: True),
        ),
        studio=True,
    ),
    "a spare never takes the table": Plant(
        "keypad", ("machine-lost",), {4}, _wrapped(Spare, "_may_take", _only_its_own), studio=True
    ),
    "an input's time is journalled to the second": Plant(
        "keypad", (), {5}, _wrapped(commits, "input_content", _rounded_time)
    ),
}
