"""What the pit view raises, in Chromium, from the real daemon."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

from controller.terminal import Broker
from controller.web.pit.server import pit_app
from tests.support.coups import NATURAL, TIE, shoe_messages
from tests.terminal.running import Loop


@pytest.mark.long
def test_it_raises_a_flagged_coup_a_suspect_shoe_and_a_silent_table(rig, open_page):
    rig.start(table={"decks": 1}, display={"leading_tie": "column"})
    with closing(Loop()) as loop:
        url = loop.serve(pit_app(Broker(port=rig.broker.port), ["t1", "t2"]))
        page, board = open_page(url, (1280, 800)), open_page(rig.url + "/scoreboard", (1280, 720))
        tile, silent = (page.locator("article", has_text=name) for name in ("t1", "t2"))
        expect(silent).to_contain_text("Never heard from")

        rig.deal(TIE)
        rig.deal("9H 2H KS 3H")
        for marks in (tile.locator(".mark"), board.locator("#big_road .mark")):
            expect(marks.last).to_have_attribute("data-cell", "1,0")
        expect(tile.locator(".alert")).to_have_count(0)

        rig.send(*shoe_messages("AS AH AD AC 5D 6D")[:3])
        rig.deal(NATURAL)  # over the unfinished coup
        expect(tile.locator(".alert.flagged")).to_contain_text("Coups to review: 1")
        rig.deal(NATURAL)  # one deck has no second nine of spades
        expect(tile.locator(".alert.suspect")).to_contain_text("Suspect shoe")
        expect(page).to_have_title("(2) Pit")
