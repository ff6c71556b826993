"""Bugs to plant in the product at run time, to show that the simulation can fail."""

from collections.abc import Callable
from typing import NamedTuple
from unittest.mock import patch

from controller.daemon import commits, engine
from controller.game import tableau
from controller.mqtt.outbox import Outbox
from controller.table import dealing, ending, outages, view, wagers
from controller.table.inputs import Moment
from controller.table.state import Dealt, Slips
from firmware_protocol import angel_eye


class Plant(NamedTuple):
    """Where the bug shows soonest, the promises that it may break first, and the patch."""

    rig: str
    faults: tuple[str, ...]
    promises: set[int]
    patch: Callable
    settings: tuple = ()


def _wrapped(owner, name, wrapper):
    """`wrapper` is given the real function first."""

    def planted():
        real = getattr(owner, name)
        return patch.object(owner, name, lambda *args, **named: wrapper(real, *args, **named))

    return planted


def _replaced(owner, name, value):
    return lambda: patch.object(owner, name, value)


def _publish_early(real, self, journal, *rest):
    real(self, journal, *rest)
    commit = journal.commit
    journal.commit = lambda: (self.outbox.send_records(), commit())


def _mark_on_sending(real, self):
    real(self)
    self.mark = self._cursor


def _open_until_the_second_card(real, state, bet):
    if len(state.coup.cards) == 1:
        state = state._replace(coup=state.coup._replace(betting="open"))
    return real(state, bet)


def _show_every_value(real, coup):
    cards = {slot: dealt._replace(public=dealt.value) for slot, dealt in coup.cards.items()}
    return real(coup._replace(cards=cards))


def _rounded_time(real, given, now, *place):
    return real(given, Moment(now.wall_ms // 1000 * 1000, now.steady_ms), *place)


PLANTS = {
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
        "lines+camera", ("misread-card",), {1}, _replaced(Dealt, "disputed", False)
    ),
    "a blind spell raises no doubt": Plant(
        "lines",
        ("unplugged", "killed", "ignored-screen"),
        {1},
        _replaced(outages, "_see_again", lambda *_: None),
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
        "angel-eye", (), {3}, _wrapped(wagers, "_refusal", _open_until_the_second_card)
    ),
    "slips stand though the first card was missed": Plant(
        "angel-eye", ("lead-out",), {1, 3}, _replaced(dealing, "return_slips", lambda _: None)
    ),
    "face-down cards are in the view": Plant(
        "lines", (), {3}, _wrapped(view, "_hands", _show_every_value), (("reveal", "hands"),)
    ),
    "every result is held for the dealer": Plant(
        "angel-eye", (), {4}, _replaced(ending, "awaited", lambda _: "person")
    ),
    "an input's time is journalled to the second": Plant(
        "keypad", (), {5}, _wrapped(commits, "input_content", _rounded_time)
    ),
}
