"""What players see on the scoreboard and over the video."""

from random import Random

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from controller.game.roads import roads_view
from controller.table.inputs import Action, Correct, Past
from tests.support.coups import NATURAL


def test_names_stay_text_and_the_roads_follow_the_outcome_and_a_correction(serve, open_page):
    markup = "<img src=x onerror=alert(1)>"
    served = serve(title=markup, currency="<b>$", decimals=0)
    served.table.give(Action("handover", dealer=markup))
    served.show()
    page = open_page(served.url)
    expect(page.locator(".person")).to_have_text(markup)
    page.goto(served.url + "/scoreboard")
    expect(page.locator("h1")).to_have_text(markup)
    expect(page.locator("#limits b").first).to_have_text("100 – 10,000")
    expect(page.locator("#currency")).to_have_text("<b>$")

    page.evaluate("""() => new MutationObserver(() => {
      window.beadsWithOutcome ??= document.querySelector(".won") &&
        document.querySelectorAll("#bead_plate .mark").length;
    }).observe(document.body, { subtree: true, childList: true })""")
    served.table.deal(NATURAL)
    served.show()
    expect(page.locator("#bead_plate .letter")).to_have_text(["P"])
    assert page.evaluate("beadsWithOutcome") == 0
    served.table.give(Correct(1, 1, "video", past=Past(1)))
    served.show()
    expect(page.locator("#bead_plate .letter")).to_have_count(0)


def test_bets_that_outlive_a_restart_are_not_denied(serve, open_page):
    served = serve({"betting_ms": 20_000})
    assert served.table.bet(banker=100) == "accepted"
    served.table.boot(blind_ms=3000)
    served.table.wait(2)
    served.show()
    expect(open_page(served.url + "/scoreboard").locator("#call")).to_have_text("No more bets")
    served.table.deal(NATURAL)
    assert served.table.returns == [{"banker": 0}]


@pytest.mark.parametrize("size", [(1920, 1080), (1080, 1920)])
def test_late_in_a_shoe_every_mark_is_shown_or_counted(serve, open_page, size):
    served, random = serve(), Random(5)
    outcomes = [{"winner": random.choice(["player", "banker"])} for _ in range(80)]
    served.show(outcomes=outcomes)
    page = open_page(served.url + "/scoreboard", size)
    for road in ("big_road", "bead_plate"):
        expect(page.locator(f"#{road} .mark")).to_have_count(80)
    for road in ("big_eye_boy", "small_road", "cockroach_pig"):
        hidden = sum(map(int, page.locator(f"#{road} .out-of-sight").all_text_contents()))
        assert page.locator(f"#{road} .mark").count() + hidden == len(roads_view(outcomes)[road])
    assert page.locator(".out-of-sight").count()
    assert page.evaluate("""() => [...document.querySelectorAll("#roads .mark")].every((mark) => {
      const caption = mark.closest("#roads > div").querySelector("h2");
      return mark.getBoundingClientRect().top >= caption.getBoundingClientRect().bottom - 1;
    })""")


def test_the_overlay_holds_cards_back_but_not_the_countdown(serve, open_page):
    served = serve({"betting_ms": 20_000, "result_ms": 5000}, overlay_delay_seconds=120)
    served.show(round="5eed-1-1")
    page = open_page("about:blank")
    page.add_init_script("""
      const wait = setTimeout, held = [];
      window.setTimeout = (call, ms, ...rest) =>
        ms === 9000 ? held.push(call) : wait(call, ms, ...rest);
      window.catchUp = () => held.splice(0).forEach((call) => call());
    """)
    page.goto(served.url + "/overlay?delay=9")
    call, countdown, cards = (page.locator(it) for it in ("#call", "#countdown", "#felt .card"))
    expect(call).to_have_text("Place your bets")
    page.evaluate("catchUp()")
    expect(page.locator("#round")).to_have_text("5eed-1-1")
    assert int(countdown.text_content()) <= 20
    shot = cv2.imdecode(np.frombuffer(page.screenshot(omit_background=True), np.uint8), -1)
    assert not shot[:200, :, 3].any()

    served.table.wait(20)
    served.table.deal(NATURAL)
    served.show()
    expect(call).to_have_text("No more bets")
    expect(countdown).to_be_hidden()
    expect(cards).to_have_count(0)
    page.evaluate("catchUp()")
    expect(call).to_contain_text("Player wins")
    expect(cards).to_have_count(4)

    served.table.wait(5)
    served.show()
    expect(countdown).to_be_visible()
    expect(page.locator("#aside")).to_have_text("Place your bets")
    expect(call).to_contain_text("Player wins")
