from base64 import b64encode
from itertools import product

import cv2
import numpy as np
import pytest

from controller.audit.report.hands import draws
from controller.game.tableau import lay_out
from controller.release import release
from controller.table.inputs import Bet
from tests.support import golden
from tests.support.browser import chromium  # noqa: F401
from tests.support.coups import BANKER_WINS, NATURAL, TIE
from tests.support.journals import Croupier
from tests.support.pages import Page, assert_prints_whole

SIX_CARDS = "AS 2H 3D 3C 6H 4S"
MARKUP = '<img src="x.png"><script>document.title="run"</script>'
CAMERA = {"camera": {"source": "0"}}


def jpeg(shade):
    return cv2.imencode(".jpg", np.full((90, 160, 3), shade, np.uint8))[1].tobytes()


def dispute(cli, *arguments):
    ran = cli("report", "coup.html", *arguments)
    assert ran.status == 0, ran.err
    return Page("coup.html")


def test_the_page_tells_the_whole_coup_and_stands_alone(tmp_path, cli, chromium):  # noqa: F811
    with Croupier(tmp_path, **CAMERA, display={"currency": "HK$"}) as table:
        table.act("handover", dealer="Ana")
        table.deal_on_camera(TIE)
        table.bet(MARKUP, banker=1000, tie=100)
        table.deal_on_camera(SIX_CARDS, jpeg(90))
        table.correct(1, 2, NATURAL, why=MARKUP, by="Bo")
        round_id = table.events("result")[1]["round"]
    assert cli("report", "--round", round_id).out == "t1-shoe-1-coup-2.html\n"
    page = dispute(
        cli, "--shoe", 1, "--coup", 2, "--terminal", MARKUP, "--time-zone", "asia/manila"
    )
    for words in (round_id, "Dealer: Ana", f"tableside {release()}", "2026-03-02 02:00:"):
        assert words in page.text
    assert "Player wins, 9 to 5; natural (corrected)" in page.text
    cards = page.rows("Cards, as dealt")
    assert [row[2] for row in cards] == ["A♠", "2♥", "3♦", "3♣", "6♥", "4♠"]
    assert all(f"Scanner: {c}, at {at} Camera: {c}, at " in seen for at, _, c, seen, _ in cards)
    assert [row[4] for row in cards[4:]] == [
        "Player has 4, and draws on 0 to 5.",
        "Player’s third card is worth 6. Banker has 5, and draws only if it is 4 to 7.",
    ]
    assert [cards[0][0], "Betting closed: a card was drawn"] in page.rows("Betting")
    assert [row[5:] for row in page.rows("Slips")] == [
        ["10.00 1.00", ""],
        ["10.00 1.00", "19.50 0.00"],
        ["10.00 1.00", "0.00 0.00"],
    ]
    assert page.rows("Corrections")[1][2:] == ["Bo", MARKUP]
    assert b64encode(jpeg(90)).decode() in page.html

    shown, fetched = chromium.new_page(), []
    shown.on("request", lambda request: fetched.append(request.url))
    shown.goto((tmp_path / "coup.html").as_uri())
    assert (len(fetched), shown.locator("script").count()) == (1, 0)
    assert shown.evaluate("[...document.images].map((image) => image.naturalWidth)") == [160]
    assert_prints_whole(shown)


def test_only_that_players_slips_are_shown(tmp_path, cli):
    with Croupier(tmp_path) as table:
        table.deal(TIE)
        for at, (terminal, seat, stake, reference) in enumerate(
            [("mine", 1, 101, "a"), ("mine", 1, 202, "b"), ("mine", 2, 303, "c"),
             ("theirs", 1, 404, "d"), ("mine", 1, 7, "e"), ("theirs", 1, 8, "f")]
        ):  # fmt: skip
            table.take(Bet(terminal, at, 1, 2, seat, {"banker": stake}, reference))
        table.deal(BANKER_WINS)
        table.take(Bet("mine", "late", 1, 2, 1, {"banker": 909}))
        table.deal(NATURAL)

    def stakes(*arguments):
        page = dispute(cli, *arguments)
        assert "theirs" not in page.html
        return [row[5] for row in page.rows("Slips")]

    assert stakes("--coup", 2) == []
    assert stakes("--coup", 2, "--terminal", "mine") == [
        "101",
        "202",
        "303",
        "7",
        "202",
        "303",
        "909",
    ]
    assert stakes("--coup", 2, "--terminal", "mine", "--seat", 2) == ["303", "303"]
    assert stakes("--reference", "b") == ["202", "202"]
    assert stakes("--reference", "a") == ["101", ""]
    assert "Replaced by a slip with another reference" in Page("coup.html").text
    assert stakes("--coup", 1, "--reference", "b") == []


def test_a_reference_that_two_terminals_use_shows_one_players_slips(tmp_path, cli):
    with Croupier(tmp_path) as table:
        table.deal(TIE)
        table.take(Bet("mine", 1, 1, 2, 1, {"banker": 101}, "7"))
        table.take(Bet("theirs", 1, 1, 2, 1, {"banker": 202}, "7"))
        table.deal(BANKER_WINS)
        table.take(Bet("theirs", 2, 1, 3, 1, {"banker": 303}, "7"))
        table.deal(NATURAL)
    ran = cli("report", "--reference", "7", "--coup", 2)
    assert (ran.status, "add --terminal" in ran.err) == (2, True)
    page = dispute(cli, "--reference", "7", "--terminal", "mine")
    assert [row[1] for row in page.rows("Slips")] == ["mine", "mine"]


def test_a_keyed_card_names_its_person_and_a_void_its_reason(tmp_path, cli):
    with Croupier(tmp_path, scanner={"protocol": "manual"}, table={"burn": "none"}) as table:
        table.act("key-card", card="TH", by="Ana")
        table.act("replace-card", slot="player_1", card="9H", by="Ana")
        table.act("void", by="Ana", supervisor=False)
        table.act("void", by="Bo", why="a card fell")
    page = dispute(cli, "--coup", 1)
    assert "Keyed by Ana: 9♥" in page.rows("Cards, as dealt")[0][3]
    told = [row[1:] for row in page.rows("Who did what")]
    assert ["The table", "Changed Player 1 from 10♥ to 9♥", ""] in told
    assert ["The table", "Declined that", "void needs a supervisor"] in told
    assert ["Bo", "Void", "a card fell"] in told


def test_the_reasons_agree_with_the_tableau():
    for player, banker, third in product("A23456789T", repeat=3):
        laid = lay_out([f"{player}S", f"{banker}S", "KS", "KH", f"{third}D", "2C"])
        said = {slot: (drawn, why) for slot, drawn, why in draws(laid)}
        assert {slot: drawn for slot, (drawn, _) in said.items()} == {
            slot: slot in laid for slot in ("player_3", "banker_3")
        }


@pytest.mark.parametrize("name", ["faulty-rare", "faulty-lines-camera-159", "pictures"])
def test_the_first_releases_coups_have_rounds_and_pages(tmp_path, cli, name):
    golden.unpack(name, tmp_path)
    coups = cli("history", "--json").objects
    assert len({coup["round"] for coup in coups}) == len(coups)
    for coup in [coup for coup in coups if coup["irregularities"]][:6] or coups:
        page = dispute(cli, "--round", coup["round"])
        assert f"shoe {coup['shoe']}, coup {coup['coup']}" in page.text
        assert "the first release, procedure 1" in page.text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--round", "abc-1-1"), "no coup has the round"),
        (("--round", ""), "no coup has the round"),
        (("--round", "abc-1-1", "--coup", 1), "give either"),
        (("--reference", "none"), "no slip has the reference"),
        (("--terminal", "term-1"), "is for one coup"),
        (("--coup", 1, "--seat", 1), "needs --terminal"),
        (("--day", "03/01/2026"), "is not a date"),
        (("--time-zone", "Manila"), "no time zone"),
        (("--closing-hour", "25"), "not a time of day"),
        (("--table", "t9"), "the tables are t1"),
    ],
)
def test_a_bad_question_is_explained(dealt, cli, arguments, message):
    ran = cli("report", *arguments)
    assert (ran.status, list(dealt.parent.glob("*.html"))) == (2, [])
    assert message in ran.err
