from random import Random

import pytest

from controller.audit.coups import Coup
from controller.audit.report.figures import Figures
from controller.game.cards import DECK
from controller.game.tableau import hands_of, lay_out
from controller.table.hands import result_of
from firmware_protocol import messages as m
from tests.support.browser import launch
from tests.support.coups import NATURAL, TIE, shoe_messages
from tests.support.journals import Croupier
from tests.support.pages import Page, assert_prints_whole

MARKUP = '<img src="x.png"><script>document.title="run"</script>'


def shoe_of(stock):
    coups = []
    while len(stock) > 30:
        laid = lay_out(stock[:6])
        coups.append(Coup(1, len(coups) + 1, "result", 8, result=result_of(*hands_of(laid))))
        stock = stock[len(laid) :]
    return coups


def test_the_bands_hold_fair_shoes_and_show_a_short_deck():
    random, size = Random(1), 8 * len(DECK)
    fair = [Figures(shoe_of(random.sample(DECK * 8, size))) for _ in range(100)]
    for kind in ("ranks", "outcomes"):
        unusual = [each.unusual for figures in fair for each in getattr(figures, kind).values()]
        assert 0.01 < sum(unusual) / len(unusual) < 0.06
    banker = fair[0].outcomes["Banker"]
    assert banker.expected / fair[0].all.coups == pytest.approx(2292252566437888 / 4998398275503360)

    short = [card for card in DECK * 8 if card != "9S"]
    assert Figures(shoe_of(random.sample(short, len(short)))).ranks["9"].unusual


def test_the_page_stands_alone_and_keeps_text_as_text(dealt, cli):
    with Croupier(dealt.parent) as table:
        table.act("handover", dealer=MARKUP)
        table.deal(NATURAL)
        table.correct(4, 4, why=MARKUP)
    assert cli("report") == (0, "t1-report.html\n", "")
    with launch() as browser:
        page = browser.new_page()
        fetched = []
        page.on("request", lambda request: fetched.append(request.url))
        page.goto(dealt.with_name("t1-report.html").as_uri())
        assert (len(fetched), page.locator("script, img").count()) == (1, 0)
        assert page.locator("svg[role=img]").count() == 3
        names, values = (page.locator(tag).all_inner_texts() for tag in ("dt", "dd"))
        rows = page.locator("section:has(h2:text('Mishaps by dealer')) tbody tr").all_inner_texts()
        assert page.locator("aside:visible").count() == 0
        page.locator("section:has(h2:text('Each mishap')) a").nth(2).click()
        coup = page.locator("aside:visible").inner_text()
    assert "shoe 1, coup 4" in coup
    assert "supervisor-1\tvoid\ta card fell" in coup
    assert {"Coups": "20", "Void": "3", "Corrected": "4"}.items() <= set(
        zip(names, values, strict=True)
    )
    assert [row.split("\t")[:2] for row in rows] == [
        [MARKUP, "1"],
        ["dealer-1", "13"],
        ["dealer-2", "3"],
        ["dealer-3", "3"],
    ]


def test_a_held_coup_is_counted_as_a_coup(tmp_path, cli):
    with Croupier(tmp_path) as table:
        table.deal(TIE)
        table.correct(1, 1, NATURAL)
        table.scan(*shoe_messages(NATURAL)[:-1], m.Verdict("tie"))
    assert cli("report", "r.html").status == 0
    (row,) = Page("r.html").rows("Mishaps by dealer")
    assert (row[1], row[3], row[4]) == ("2", "2", "100.0")


def test_long_names_and_large_sums_print_whole(tmp_path, cli):
    limits = {"banker": [100, 10**11]}
    with Croupier(tmp_path, bets={"limits": limits}, display={"currency": "HK$"}) as table:
        for name in ("Maria Guadalupe de los Santos", "W" * 64, "Alexandria Featherstonehaugh"):
            table.act("handover", dealer=name)
            table.bet("terminal-" * 7, banker=10**11)
            table.deal(NATURAL)
        table.wait(86_400)
        table.correct(1, 1, TIE, why="w" * 200, by="W" * 64)
    assert cli("report", "r.html").status == 0
    assert Page("r.html").rows("Shoes")[0][-2:] == ["3,000,000,000.00", "2,000,000,000.00"]
    with launch() as browser:
        page = browser.new_page()
        page.goto((tmp_path / "r.html").as_uri())
        assert_prints_whole(page)


def test_the_default_is_the_last_eight_hours_of_play(tmp_path, cli):
    def coups_reported(*arguments):
        assert cli("report", "r.html", *arguments).status == 0
        return (tmp_path / "r.html").read_text().partition("<dt>Coups</dt><dd>")[2][:1]

    with Croupier(tmp_path) as table:
        assert coups_reported() == ""
        table.deal(TIE)
        assert coups_reported() == "1"
        for hours in (5, 5):
            table.wait(hours * 3600)
            table.deal(TIE)
    assert (coups_reported(), coups_reported("--shoe", 1)) == ("2", "3")
