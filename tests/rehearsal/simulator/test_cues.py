from collections import Counter
from itertools import islice, pairwise

import pytest

from controller.errors import CannotRun
from controller.game.cards import DECK, burn_count, points
from controller.rehearsal.recordings.coups import Coup, coups_of
from controller.rehearsal.recordings.items import Row, Wire
from controller.rehearsal.simulator.captures import as_captured, cards_of
from controller.rehearsal.simulator.cues import cues_of
from controller.rehearsal.simulator.faults import FAULTS, Plan
from controller.rehearsal.simulator.shoes import shoes_of, shuffled
from firmware_protocol import PROTOCOLS
from firmware_protocol import messages as m


def dealt(protocol, *faults, rate=0, decks=1, **options):
    plan = Plan(protocol, faults, rate)
    return list(cues_of(shuffled(5, decks=decks), protocol, decks=decks, plan=plan, **options))


def wire(cues):
    return b"".join(cue.data for cue in cues)


def heard(protocol, cues):
    return [frame.message for frame in PROTOCOLS[protocol].decoder().feed(wire(cues))]


def laid(items):
    return [dict(part.laid) for part in coups_of(items) if isinstance(part, Coup)]


def test_a_shuffled_shoe_is_whole_decks_and_a_seed_repeats_it():
    first, second = islice(shoes_of(shuffled(1, shoes=None)), 2)
    played = [card for coup in first.coups for card in coup.laid.values()]
    assert Counter([*first.burnt, *played, *first.spare]) == Counter(DECK * 8)
    assert len(first.burnt) == 1 + burn_count(first.burnt[0])
    assert first == next(shoes_of(shuffled(1))) != second


@pytest.mark.parametrize(
    ("protocol", "values"),
    [("angel-eye", "at-end"), ("angel-eye", "as-drawn"), ("lines", "at-end")],
)
def test_the_wire_holds_the_shoe(protocol, values):
    captured = [Wire(None, wire(dealt(protocol, values=values)))]
    assert laid(cards_of(captured, protocol, burn="first-card")) == laid(shuffled(5, decks=1))
    assert wire(as_captured(captured, protocol)) == captured[0].data


def test_an_angel_eye_withholds_values_or_not():
    for values, withheld in (("at-end", True), ("as-drawn", False)):
        messages = heard("angel-eye", dealt("angel-eye", values=values))
        assert {one.card is None for one in messages if isinstance(one, m.Drawn)} == {withheld}
        assert any(isinstance(one, m.Shown) for one in messages) == withheld


def test_equal_cards_on_lines_are_never_close_enough_for_a_double_read():
    reads = [cue for cue in dealt("lines", decks=8) if isinstance(cue.message, m.Read)]
    equal = [after for before, after in pairwise(reads) if before.message == after.message]
    assert equal
    assert equal == [cue for cue in reads if cue.least > 0.3]


def test_rows_known_in_part_get_cards_that_a_shoe_could_hold():
    row = Row("", {"player_1": "9?", "banker_1": "0?", "player_2": "0?", "banker_2": "A?"})
    shoes = list(shoes_of([row] * 40))
    assert [len(shoe.coups) for shoe in shoes] == [32, 8]
    cards = [card for coup in shoes[0].coups for card in coup.laid.values()]
    assert [points(card) for card in cards] == [9, 0, 0, 1] * 32
    assert not Counter(cards) - Counter(DECK * 8)


@pytest.mark.parametrize(
    ("name", "protocol"), [(name, one) for name, fault in FAULTS.items() for one in fault.protocols]
)
def test_every_fault_strikes_once_where_it_is_asked_for(name, protocol):
    clean, spoilt = dealt(protocol), dealt(protocol, f"{name}@2")
    (struck,) = [at for at, cue in enumerate(spoilt) if cue.note and cue.note.endswith(name)]
    assert "coup 1:" not in spoilt[struck].note
    assert spoilt[:struck] == clean[:struck]
    assert [cue._replace(note=None) for cue in spoilt] != [cue._replace(note=None) for cue in clean]


@pytest.mark.parametrize("name", ["noise", "split", "damaged"])
def test_faults_that_an_angel_eye_rides_out(name):
    spoilt = dealt("angel-eye", name, rate=1, decks=8)
    assert heard("angel-eye", spoilt) == heard("angel-eye", dealt("angel-eye", decks=8))


def test_a_rate_is_seeded():
    cues = dealt("angel-eye", "noise", "overdraw", rate=0.25, decks=8, seed=3)
    faults = Counter(cue.note.partition(": ")[2] for cue in cues if "coup" in (cue.note or ""))
    assert set(faults) == {"", "noise", "overdraw"}
    assert 10 < faults["noise"] + faults["overdraw"] < 32
    assert cues == dealt("angel-eye", "noise", "overdraw", rate=0.25, decks=8, seed=3)


@pytest.mark.parametrize(
    ("text", "cause"), [("restart", "it has overdraw"), ("noise@x", "noise@7")]
)
def test_a_fault_that_cannot_be_is_refused(text, cause):
    with pytest.raises(CannotRun, match=cause):
        Plan("lines", [text])


def test_a_timed_capture_keeps_its_times_and_its_double_reads():
    items = [Wire("", b"AS\n", seconds) for seconds in (1.0, 1.125, 3.0)]
    cues = list(as_captured(items, "lines"))
    assert [(cue.pause, cue.least > 0.3) for cue in cues] == [(1, 0), (0.125, 0), (1.875, 1)]
    assert len(list(cards_of(items, "lines"))) == 2
