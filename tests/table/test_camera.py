"""The camera, as a check on the scanner and as its stand-in."""

import pytest

from controller.game.tableau import lay_out
from controller.table.inputs import CameraChanged, LinkChanged
from firmware_protocol import messages as m
from tests.support.coups import NATURAL, SIX_CARDS, shoe_messages
from tests.support.table import Table

SIX = "AS 3D 6H / 2H 3C 4S"


def felt(cards, count=6):
    return dict(list(lay_out(cards.split()).items())[:count])


def watched(scanner, **rules):
    return Table(scanner=scanner, camera=True, confirm=None, **rules)


def test_a_table_runs_on_the_camera_alone():
    table = watched("none")
    table.see(player_1="down")
    assert table.bet(player=100) == "closed"
    for count in range(1, 7):
        table.see(**felt(SIX_CARDS, count))
    table.see(**felt(SIX_CARDS, 5))
    assert (table.results, table.prompt[:15]) == ([SIX], "Clear the table")
    table.see()
    assert (table.phase, table.reasons()) == ("betting", [])


@pytest.mark.parametrize("scanner", ["shoe", "reader"])
@pytest.mark.parametrize("out", range(6))
@pytest.mark.parametrize("back", range(1, 8))
def test_a_scanner_that_drops_out_changes_no_result(scanner, out, back):
    table = watched(scanner)
    messages = (
        shoe_messages(SIX_CARDS) if scanner == "shoe" else [*map(m.Read, SIX_CARDS.split()), None]
    )
    back += out
    for at, message in enumerate(messages):
        if at in (out, back):
            table.give(LinkChanged(up=at == back))
        if at == back and scanner == "shoe":
            table.scan(m.Lost(back - out))
        if message and not out <= at < back:
            table.scan(message)
        table.see(**felt(SIX_CARDS, at + 1))
    assert (table.results, len(table.events("card"))) == ([SIX], 6)
    table.see()
    table.wait(1)
    assert table.phase == "betting"


@pytest.mark.parametrize("scanner", ["shoe", "reader"])
def test_a_confident_disagreement_holds_the_coup(scanner):
    table = watched(scanner)
    table.deal(NATURAL)
    table.see(**felt(NATURAL) | {"player_1": "9C"})
    table.wait(5)
    table.see(**felt(NATURAL))
    assert (table.results, table.reasons()) == ([], ["camera-disagrees"])
    assert "confirm" not in table.actions
    table.act("replace-card", slot="player_1", card="9C")
    table.act("confirm")
    assert table.results == ["9C KH / 2D 3C"]


@pytest.mark.parametrize(("scanner", "results"), [("shoe", 1), ("reader", 0)])
def test_an_unsure_camera_delays_a_result_only_briefly(scanner, results):
    table = watched(scanner)
    table.deal(NATURAL)
    table.see(**felt(NATURAL) | {"banker_2": "unsure"})
    table.wait(2)
    assert len(table.results) == results
    assert table.phase != "held"


def test_the_next_coup_does_not_void_one_that_only_waits_for_the_camera():
    table = watched("shoe")
    table.deal(NATURAL)
    table.scan(m.Drawn("player_1", "AS"))
    assert (len(table.results), table.events("void")) == (1, [])


def test_the_camera_drives_the_prompts_while_the_shoe_withholds_values():
    table = watched("shoe")
    table.scan(*shoe_messages(SIX_CARDS, withheld=True)[:4])
    assert table.prompt.startswith("Draw as the shoe shows")
    table.see(**felt(SIX_CARDS, 4))
    assert table.prompt == "Card to Player | Player draws on 4"


def test_the_camera_supplies_a_card_that_the_reader_could_not_read():
    table = watched("reader")
    table.scan(m.Read("9S"), m.Unreadable(), m.Read("KH"), m.Read("3C"))
    table.see(**felt(NATURAL))
    assert table.results == ["9S KH / 2D 3C"]


def test_a_card_in_the_wrong_box_is_not_counted_twice():
    table = watched("reader")
    table.read("AS 2H 3D 3C 6H")
    table.see(**felt(SIX_CARDS, 4), banker_3="6H")
    table.wait(5)
    assert (table.results, table.reasons()) == ([], ["wrong-hand"])


@pytest.mark.parametrize("confirm", [None, False])
@pytest.mark.parametrize(
    "boxes", [("player_3",), ("banker_3",), ("banker_3", "player_3"), ("player_3", "banker_3")]
)
def test_a_card_read_twice_is_held_wherever_it_is_laid_or_moved(boxes, confirm):
    table = Table(scanner="reader", camera=True, confirm=confirm, double_read_ms=0)
    table.read("AS 2H 3D 3C 6H 6H")
    for box in boxes:
        table.see(**felt(SIX_CARDS, 4), **{box: "6H"})
    table.wait(6)
    assert (table.results, "confirm" in table.actions) == ([], True)


def test_two_equal_cards_that_the_camera_sees_together_need_no_help():
    table, cards = Table(scanner="reader", camera=True, double_read_ms=0), "AS 2H 3D 3C 6H 6H"
    table.read(cards)
    for count in range(1, 7):
        table.see(**felt(cards, count))
    assert table.results == ["AS 3D 6H / 2H 3C 6H"]


def test_an_unsure_camera_on_its_own_asks_the_dealer():
    table = watched("none")
    table.see(player_1="unsure")
    assert table.prompt.startswith("Key in Player's first card")


def test_betting_closes_only_when_both_witnesses_are_gone():
    table = watched("shoe")
    table.give(LinkChanged(up=False))
    assert table.bet(player=100) == "accepted"
    table.give(CameraChanged(ok=False))
    assert table.bet(player=100) == "closed"


@pytest.mark.parametrize("scanner", ["shoe", "reader", "none"])
@pytest.mark.parametrize("withheld", [False, True])
@pytest.mark.parametrize("back", ["9S 2D KH 3C", "KH 3C 9S 2D"])
def test_cards_may_leave_the_felt_for_a_squeeze_and_come_back_in_either_order(
    scanner, withheld, back
):
    table, messages = watched(scanner, reveal="hands"), shoe_messages(NATURAL, withheld)
    table.bet(player=100)
    table.scan(*{"shoe": messages[:4], "reader": map(m.Read, NATURAL.split()), "none": []}[scanner])
    table.see(**dict.fromkeys(felt(NATURAL), "down"))
    table.see()
    table.wait(20)
    table.see(**{slot: card for slot, card in felt(back).items() if "player" in slot})
    table.see(**felt(back))
    table.scan(*messages[4:] * (scanner == "shoe"))
    assert (table.reasons(), table.returns) == ([], [{"player": 200}])
    assert sorted(table.results[0].split()) == sorted(f"{NATURAL} /".split())


def test_other_cards_than_those_that_were_lifted_are_another_coup():
    table = watched("none")
    table.see(**felt(SIX_CARDS, 4))
    table.see()
    table.see(**felt(NATURAL))
    assert (table.reasons("void"), table.results) == (["unfinished-coup"], ["9S KH / 2D 3C"])


def test_cards_that_come_back_after_their_result_begin_no_coup():
    table, messages = watched("shoe"), shoe_messages(NATURAL)
    table.scan(*messages[:4])
    table.see(**dict.fromkeys(felt(NATURAL), "down"))
    table.see()
    table.scan(messages[4])
    table.wait(2)
    table.see(**felt(NATURAL))
    assert (len(table.results), len(table.events("card")), table.reasons()) == (1, 4, [])


@pytest.mark.parametrize("ending", ["void", "result"])
def test_the_camera_checks_the_coup_after_one_that_ended_on_an_empty_felt(ending):
    table = watched("shoe")
    table.scan(*shoe_messages(NATURAL)[:4])
    if ending == "void":
        table.act("void")
    table.scan(shoe_messages(NATURAL)[4])
    table.wait(2)
    table.deal(SIX_CARDS)
    table.see(**felt(SIX_CARDS) | {"player_3": "7H"})
    assert table.reasons() == ["camera-disagrees"]


def test_a_card_that_the_camera_reports_just_after_its_void_opens_no_coup():
    table = Table(camera=True)
    table.scan(m.Drawn("player_1", "QH"), m.Started())
    table.see(player_1="QH")
    assert table.state.coup.cards == {}
    table.see()
    table.scan(*shoe_messages(NATURAL))
    table.see(**lay_out(NATURAL.split()))
    assert len(table.results) == 1
