"""Any mix of cards, mishaps, remedies and timers."""

import copy
from functools import reduce
from typing import get_args

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from controller.game.cards import DECK
from controller.game.tableau import SLOTS, breach
from controller.table import State, evolve
from controller.table.inputs import ActionName, CameraChanged, DiskChanged, LinkChanged
from controller.table.view import console_view
from firmware_protocol import messages as m
from tests.support.coups import NATURAL, shoe_messages
from tests.support.table import Table

# Clubs are only ever burnt, so one that shows anywhere is a leak.
BURNT = [card for card in DECK if card[1] == "C"]
PLAYED = [card for card in DECK if card[1] in "SH"]
cards, slots = st.sampled_from(PLAYED), st.sampled_from(SLOTS)
values = st.none() | cards

house = st.fixed_dictionaries(
    {
        "scanner": st.sampled_from(["shoe", "reader", "none"]),
        "camera": st.booleans(),
        "decks": st.sampled_from([1, 8]),
        "burn": st.sampled_from(["none", "fixed", "first-card"]),
        "pre_game": st.booleans(),
        "cut_card": st.sampled_from(["one-more", "stop"]),
        "betting_ms": st.sampled_from([0, 5000]),
        "result_ms": st.sampled_from([0, 2000]),
        "confirm": st.sampled_from([False, True, None]),
        "reveal": st.sampled_from(["as-drawn", "hands"]),
        "early_card": st.sampled_from(["stand", "return"]),
        "double_read_ms": st.sampled_from([0, 300]),
    }
)
shoe_mishaps = st.one_of(
    st.builds(m.Drawn, slots, values),
    st.builds(m.Shown, slots, values),
    st.builds(m.Verdict, st.sampled_from(["player", "banker", "tie", "aborted"])),
    st.builds(m.Lost, st.integers(1, 8)),
    st.builds(m.Erred, st.integers(1, 9)),
    st.builds(m.ExtraDrawn, values),
    st.builds(m.ExtraDiscarded, st.sampled_from(BURNT)),
    st.builds(m.ExtraKept, st.just("player_1"), values),
    st.builds(m.BurnSet, st.sampled_from(BURNT)),
    st.builds(m.Burnt, st.sampled_from(BURNT), st.none() | st.integers(0, 2)),
    st.sampled_from([m.Started(), m.StandingBy(), m.CutCard(), m.Cleared(2)]),
)
reader_mishaps = st.sampled_from([m.Unreadable(), m.Garbled(), m.Alarm("E3"), m.CutCard()])


class AnyTable(RuleBasedStateMachine):
    @initialize(rules=house)
    def open_table(self, rules):
        self.table = Table(**rules)
        self.checked = 0
        self.open = None
        self.ended, self.closed, self.slips = set(), set(), {}

    @precondition(lambda self: self.table.rules.scanner == "shoe")
    @rule(
        six=st.lists(cards, min_size=6, max_size=6),
        withheld=st.booleans(),
        count=st.integers(1, 20),
    )
    def shoe_deals(self, six, withheld, count):
        self.table.scan(*shoe_messages(" ".join(six), withheld)[:count])

    @precondition(lambda self: self.table.rules.scanner == "shoe")
    @rule(message=shoe_mishaps)
    def shoe_errs(self, message):
        self.table.scan(message)

    @precondition(lambda self: self.table.rules.scanner == "reader")
    @rule(some=st.lists(cards.map(m.Read) | reader_mishaps | cards.map(m.Read), max_size=6))
    def reader_reads(self, some):
        for message in some:
            burning = self.table.state.phase == "burning" and isinstance(message, m.Read)
            self.table.scan(m.Read(message.card[0] + "C") if burning else message)

    @precondition(lambda self: self.table.rules.camera)
    @rule(
        boxes=st.dictionaries(slots, cards | st.sampled_from(["down", "unsure"])),
        true=st.booleans(),
    )
    def camera_sees(self, boxes, true):
        known = {slot: dealt.value or "down" for slot, dealt in self.table.state.coup.cards.items()}
        self.table.see(**(known if true else boxes))

    @rule(name=st.sampled_from(get_args(ActionName)), slot=st.none() | slots, card=cards)
    def anyone_presses_anything(self, name, slot, card):
        self.table.attempt(name, slot=slot, card=card)

    @rule(choice=st.integers(0, 3), card=cards)
    def dealer_follows_the_screen(self, choice, card):
        actions = self.table.actions
        self.table.attempt(actions[choice % len(actions)], card=card)

    @rule(seconds=st.sampled_from([0.1, 2, 5, 11]))
    def time_passes(self, seconds):
        self.table.wait(seconds)

    @rule(seat=st.integers(1, 2), stake=st.sampled_from([{}, {"player": 100}, {"tie": 100}]))
    def terminal_bets(self, seat, stake):
        self.table.bet(seat=seat, **stake)

    @rule(device=st.sampled_from(["link", "camera", "disk", "daemon"]), ok=st.booleans())
    def device_changes(self, device, ok):
        table = self.table
        if device == "daemon":
            table.boot(500 if ok else None)
        elif device == "disk":
            table.give(DiskChanged(ok=False))
            table.give(DiskChanged(ok=True))
        elif device == "link" and table.rules.scanner != "none":
            table.give(LinkChanged(ok))
        elif device == "camera" and table.rules.camera:
            table.give(CameraChanged(ok))

    @invariant()
    def facts_keep_the_promises(self):
        for entry in self.table.entries[self.checked :]:
            fact, place = entry.fact, (entry.shoe, entry.coup)
            match fact.type:
                case "betting-opened":
                    assert self.open is None
                    assert place not in self.ended
                    self.open = place
                case "betting-closed":
                    self.open = None
                    self.closed.add(place)
                case "card" | "card-turned":
                    assert self.open is None
                    assert place in self.closed - self.ended
                case "slip":
                    assert self.open == place
                    self.slips[place, fact.seat] = fact.bets
                case "settlement":
                    assert self.slips.pop((place, fact.seat)) == fact.bets
                case "result" | "void":
                    assert self.open is None
                    assert place not in self.ended
                    self.ended.add(place)
                    assert fact.type == "void" or breach(fact.player, fact.banker) is None
                case "shoe-started":
                    assert self.open is None
            if fact.kind == "event":
                assert not any(f"'{card}'" in str(fact) for card in BURNT)
        self.checked = len(self.table.entries)
        state = self.table.state
        present = (state.shoe.number, state.coup.number)
        assert all(place == present for (place, _), bets in self.slips.items() if bets)

    @invariant()
    def the_views_hide_what_is_face_down(self):
        table = self.table
        shown = str(table.view) + str(console_view(table.state)) + table.prompt
        assert not any(card in shown for card in BURNT)
        if table.rules.reveal == "hands":
            assert all(d.turned or d.public is None for d in table.state.coup.cards.values())

    def teardown(self):
        if hasattr(self, "table"):
            self.the_state_is_the_fold_of_its_facts()
            self.there_is_a_way_on()

    def the_state_is_the_fold_of_its_facts(self):
        entries = self.table.entries
        start = max(at for at, entry in enumerate(entries) if entry.fact.type == "carried")
        assert reduce(evolve, entries[start:], State()) == self.table.state
        numbers = [event["seq"] for event in self.table.events()]
        assert numbers == list(range(1, len(numbers) + 1))

    def there_is_a_way_on(self):
        table = copy.copy(self.table)
        table.entries = []
        for name in ("void", "resume", "new-shoe", "end-burn"):
            table.attempt(name)
        for card in NATURAL.split():
            table.act("key-card", card=card)
        for name in ("turn", "turn", "confirm"):
            table.attempt(name)
        assert table.results == ["9S KH / 2D 3C"]
        if table.state.phase != "betting":
            table.act("open-betting")
        assert table.bet(player=100) == "accepted"


TestAnyTable = AnyTable.TestCase
TestAnyTable.settings = settings(max_examples=200, stateful_step_count=40)
