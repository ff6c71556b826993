"""A dealer who does what the console says gets the true result, and is told why help is needed."""

import pytest
from playwright.sync_api import expect

from controller.game.tableau import SLOTS, lay_out
from controller.table.inputs import Action, LinkChanged
from firmware_protocol.messages import Drawn, Verdict
from tests.support.console import STAFF, Dealer
from tests.support.coups import BANKER_WINS, NATURAL, shoe_messages

CLOSE_COUP = "9H 9C KD 8S"  # Player 9 over 7; Banker wins if the last card is keyed as the first


def signed_in(served, open_page, by="touch"):
    served.show()
    dealer = Dealer(open_page(served.url), by)
    dealer.press("sign-in", "#bar")
    dealer.prove("Dealer A")
    expect(dealer.page.locator('#bar [data-name="menu"]')).to_be_visible()
    return dealer


@pytest.mark.parametrize(
    ("withheld", "asked"),
    [(False, ["banker_2"]), (True, ["banker_2", "player_1", "banker_1", "player_2"])],
)
def test_the_shoe_finishes_a_coup_while_its_link_drops_every_frame(rig, open_page, withheld, asked):
    rig.start()
    dealer = Dealer(page := open_page(rig.url))
    dealer.sees("Place your bets")
    messages = shoe_messages(CLOSE_COUP, withheld)
    rig.send(*messages[:3])
    expect(page.locator("#felt .card")).to_have_count(3)
    rig.line.unplug()
    expect(page.locator('.ailing[data-name="scanner"]')).to_be_visible()
    rig.wire(*messages[3:])  # numbered by the shoe, and never delivered
    rig.line.plug()
    expect(page.locator('.ok[data-name="scanner"]')).to_be_visible()

    assert dealer.follows(lay_out(CLOSE_COUP.split())) == asked
    dealer.sees("Place your bets")
    rig.deal(NATURAL, withheld)
    first, second = rig.listener.wait_events("result", 2)
    assert (first["player"], first["banker"]) == (["9H", "KD"], ["9C", "8S"])
    assert (second["coup"], second["player"]) == (2, ["9S", "KH"])
    assert rig.listener.events("void") == []


def test_a_card_keyed_while_values_are_withheld_goes_to_the_marked_place(serve, open_page):
    served = serve()
    table, messages = served.table, shoe_messages(CLOSE_COUP, withheld=True)
    table.scan(*messages[:3])
    table.give(LinkChanged(up=False))
    served.show()
    dealer = Dealer(page := open_page(served.url), "keypad")
    dealer.sees("Key in Banker's second card")
    expect(page.locator(".slot.marked")).to_have_attribute("data-slot", "banker_2")
    dealer.card("8H")  # in fact the eight of spades
    expect(page.locator('[data-slot="banker_2"] .card')).to_have_attribute("data-card", "8H")

    table.give(LinkChanged(up=True))
    table.scan(*messages[4:])
    served.show()
    dealer.sees("Stop: check Banker's second card")
    expect(page.locator("#evidence small")).to_have_text(["Scanner", "Dealer"])
    assert dealer.follows(lay_out(CLOSE_COUP.split())) == ["banker_2"]
    assert table.results == ["9H KD / 9C 8S"]


def test_a_missing_card_is_drawn_after_the_shoes_verdict(serve, open_page):
    served = serve(staff=STAFF)
    table, felt = served.table, lay_out(BANKER_WINS.split())
    table.scan(*shoe_messages(BANKER_WINS)[:4], Verdict("banker"))
    dealer = signed_in(served, open_page)
    dealer.sees("Stop: a card is missing")
    expect(dealer.page.locator("#why")).to_contain_text("draw it")
    table.scan(Drawn("player_1", felt["player_3"]))  # the shoe takes it for the next coup's
    served.show()
    expect(dealer.page.locator("#felt .card")).to_have_count(5)
    assert dealer.follows(felt) == []
    assert (table.results, table.events("void")) == (["2S 3H AD / 7D KC"], [])


@pytest.mark.parametrize("size", [(800, 480), (480, 800)])
def test_a_wrong_hand_that_changes_the_winner_says_why_it_needs_a_supervisor(
    serve, open_page, size
):
    served = serve(staff=STAFF)
    served.table.scan(*map(Drawn, SLOTS, ["6S", "2D", "KH", "3C", "4H"]), Verdict("tie"))
    dealer = signed_in(served, open_page)
    dealer.page.set_viewport_size({"width": size[0], "height": size[1]})
    dealer.do("rebuild")
    dealer.sees("Stop: check the cards")
    dealer.do("confirm")
    title = dealer.page.locator("#sheet h2")
    expect(title).to_contain_text("The shoe's own result differs")
    assert title.evaluate("it => it.offsetHeight <= it.parentNode.offsetHeight")
    dealer.prove("Pit B")
    dealer.sees("Place your bets")
    assert served.table.results == ["6S KH / 2D 3C 4H"]


def test_a_void_outlasts_a_link_that_comes_and_goes_while_the_pin_is_typed(serve, open_page):
    served = serve(staff=STAFF)
    served.table.scan(*shoe_messages(NATURAL)[:3])
    dealer = signed_in(served, open_page)
    dealer.do("void")
    dealer.press("equipment")
    for up in (False, True):
        served.table.give(LinkChanged(up=up))
        served.show()
    dealer.prove("Pit B")
    expect(dealer.page.locator("#felt .hand.beaten")).to_have_count(2)
    assert served.table.reasons("void") == ["supervisor"]


def test_a_mistaken_cut_card_is_withdrawn_and_a_dealer_who_signs_out_is_gone(serve, open_page):
    served = serve({"scanner": "reader"}, staff=STAFF)
    served.table.give(Action("cut-card"))
    dealer = signed_in(served, open_page, "keypad")
    heading = dealer.page.locator("header")
    expect(heading).to_contain_text("Last coup")
    expect(heading).to_contain_text("Dealer A")
    dealer.keys("•8↵")
    expect(heading).not_to_contain_text("Last coup")
    dealer.do("staff")
    dealer.press("sign-out")
    expect(heading).not_to_contain_text("Dealer A")
    assert (served.table.view["dealer"], served.table.view["last_coup"]) == ("", None)


def test_a_keyed_burn_can_be_taken_back_and_ends_with_the_gold_button(serve, open_page):
    served = serve({"scanner": "none", "burn": "first-card"})
    dealer = Dealer(open_page(served.url))
    dealer.sees("Show the first card")
    dealer.card("9H")
    dealer.sees("Burn 9 more")
    dealer.press("take-back", "#bar")
    dealer.sees("Show the first card")
    dealer.card("3H")
    dealer.sees("Burn 3 more")
    dealer.keys("↵")
    dealer.sees("Place your bets")
