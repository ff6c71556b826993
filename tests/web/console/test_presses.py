"""Quick, late and mistaken presses on the console."""

import pytest
from playwright.sync_api import expect

from controller.table.inputs import Action
from tests.support.console import STAFF, Dealer
from tests.support.coups import NATURAL

SIZES = [(800, 480), (480, 800)]


def overlap(one, other):
    return all(
        one[at] < other[at] + other[size] and other[at] < one[at] + one[size]
        for at, size in (("x", "width"), ("y", "height"))
    )


def test_no_digit_is_lost_however_fast_it_comes(serve, open_page):
    served = serve({"scanner": "reader", "confirm": True}, staff=STAFF)
    served.table.give(Action("handover", dealer="Dealer A"))
    served.table.read(NATURAL)
    served.show()
    dealer = Dealer(page := open_page(served.url), "keypad")
    dealer.press("sign-in", "#bar")
    dealer.keys("11234↵")  # the first person, then a PIN that starts with the same key
    expect(page.locator('#bar [data-name="confirm"]')).to_be_visible()
    dealer.keys("•3112\N{ASTERISK OPERATOR}")
    expect(page.locator('[data-slot="player_1"] .card')).to_have_attribute("data-card", "QH")


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("scanner", ["none", "reader"])
def test_a_late_press_to_close_betting_meets_no_other_button(serve, open_page, size, scanner):
    served = serve({"scanner": scanner, "betting_ms": 600_000})
    dealer = Dealer(page := open_page(served.url, size))
    dealer.sees("Place your bets")
    was = page.locator('[data-name="close-betting"]').bounding_box()
    page.evaluate("() => { const now = performance.now(); performance.now = () => now }")
    served.table.wait(600)
    served.show()
    dealer.sees("Card to Player")
    expect(page.locator('#bar [data-name="open-betting"]')).to_be_visible()
    for button in page.locator("#bar button").all():
        assert not overlap(was, button.bounding_box()), button.inner_text()
    page.touchscreen.tap(was["x"] + was["width"] / 2, was["y"] + was["height"] / 2)
    dealer.keys("↵•1")
    expect(page.locator("#refusal")).to_contain_text("Betting has just closed")
    assert served.asked == []
    dealer.do("open-betting")
    dealer.sees("Place your bets")


@pytest.mark.parametrize("size", SIZES)
def test_the_gold_button_is_gold(serve, open_page, size):
    served = serve({"scanner": "reader", "confirm": True})
    served.table.read(NATURAL)
    served.show()
    confirm = open_page(served.url, size).locator('#bar [data-name="confirm"]')
    expect(confirm).to_have_css("background-color", "rgb(233, 196, 106)")


def test_a_supervisor_who_signs_in_does_not_hide_whose_coups_these_are(serve, open_page):
    served = serve(staff=STAFF)
    served.table.give(Action("handover", dealer="Dealer A"))
    served.show()
    dealer = Dealer(page := open_page(served.url), "keypad")
    dealer.press("sign-in", "#bar")
    dealer.keys("2987654↵")
    expect(page.locator("#notices .person")).to_have_text(["Dealer A", "Pit B"])


@pytest.mark.parametrize("size", SIZES)
def test_a_long_list_of_staff_comes_in_pages_that_fit(serve, open_page, size):
    names = [f"Maria Fernanda Wojciechowska-Li {number}" for number in range(1, 25)]
    served = serve(staff=[STAFF[1] | {"name": name} for name in names])
    dealer = Dealer(page := open_page(served.url, size))
    dealer.press("sign-in", "#bar")
    people = page.locator('[data-name="person"] .label')
    for shown in (names[:12], names[12:]):
        expect(people).to_have_text(shown)
        assert people.evaluate_all("""labels => labels.every((label) => {
          const [inner, outer] = [label, label.parentNode].map((it) => it.getBoundingClientRect());
          const whole = label.scrollHeight <= label.clientHeight + 4;
          return whole && inner.top >= outer.top && inner.bottom <= outer.bottom
            && outer.bottom <= innerHeight;
        })""")
        dealer.press("more")
    dealer.keys("24")
    expect(page.locator("#sheet h2")).to_have_text(f"PIN for {names[-1]}")
    dealer.keys("•")
    expect(page.locator("#sheet h2")).to_have_text("Who are you?")


def test_a_new_shoe_takes_a_label_from_the_pad_or_a_keyboard(serve, open_page):
    served = serve()
    dealer = Dealer(page := open_page(served.url))
    dealer.sees("Place your bets")
    dealer.do("label-shoe")
    dealer.press("yes")
    page.keyboard.type("<Pack> B-")
    dealer.press("key-7")
    dealer.keys("4")
    page.keyboard.type("x\n")
    expect(page.locator("#heading")).to_contain_text("Shoe 2")
    assert [(it.name, it.label) for it in served.asked] == [("new-shoe", "<Pack> B-74x")]


def test_open_pages_follow_new_settings_a_failing_part_and_a_takeover(serve, open_page):
    served = serve()
    page = open_page(served.url)
    expect(page.locator("h1")).to_have_text("t1")
    served.health |= {"journal": "damaged", "settings": "ok", "toaster": "down"}
    served.show()
    expect(page.locator(".device.ailing")).to_have_text(["Journal", "toaster"])
    served.reconfigure(title="Salon", language="es")
    expect(page.locator("h1")).to_have_text("Salon")
    expect(page.locator("#say")).to_have_text("Hagan sus apuestas")

    served.show(standby={"holder": "pi-a"})
    expect(page.locator("#lost")).to_contain_text("Otra máquina (pi-a) lleva esta mesa")
    expect(page.locator("#prompt")).to_be_hidden()
    status, health, _ = served.call("/healthz")
    assert (status, health["table"]) == (503, "standing-by")
    served.show()
    expect(page.locator("#prompt")).to_be_visible()
