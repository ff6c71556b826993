"""The demo in Chromium. `make soak` also tries every mishap with the camera."""

import pytest
from playwright.sync_api import expect

from controller.demo.mishaps import MISHAPS, NEED_THE_CAMERA
from tests.demo.visitor import Visitor, demo
from tests.support.browser import chromium, open_page  # noqa: F401

SIZE = (1440, 850)
SCREENS = {
    "Scoreboard": "#bead_plate .mark",
    "Betting terminal": "[data-bet=banker]",
    "Pit view": "article .mark",
    "Video overlay": "#place",
    "Dealer's console": "#say",
}


def test_the_camera_takes_over_and_catches_a_misread_card(tmp_path, open_page):  # noqa: F811
    with demo(tmp_path, "--speed", "4") as (url, listener):
        listener.wait_events("result", 2, timeout=110)
        sources = [card["source"] for card in listener.events("card") if card["coup"] == 2]
        assert sources[:2] == ["scanner"] * 2
        assert set(sources[2:]) == {"camera"}

        page = open_page(url, SIZE)
        expect(page.locator("#camera[src]")).to_be_visible()
        page.get_by_role("button", name="By hand").click()
        assert Visitor(page, listener).suffers("misread")[0] == "Stop: check Player's second card"
        for title, part in SCREENS.items():
            page.get_by_role("button", name=title, exact=True).click()
            expect(page.frame_locator("iframe:visible").locator(part).first).to_be_visible()
        assert listener.events("void") == []


def test_a_mishap_waits_for_the_scanner_and_keeps_it_plugged_in(tmp_path, open_page):  # noqa: F811
    with demo(tmp_path, "--by-hand", "--no-camera", "--speed", "20") as (url, listener):
        page = open_page(url, (1280, 800))
        draw, plug, note = (page.locator(part) for part in ("#draw", "#plug", "#note"))
        expect(draw).to_be_enabled(timeout=30_000)
        plug.click()
        page.locator('[value="wrong-verdict"]').click()
        expect(note).to_contain_text("Press Plug it back in")
        expect(page.locator("#console")).to_be_focused()

        ailing = page.frame_locator("#console").locator(".device.ailing")
        expect(ailing).to_have_count(1)
        plug.click()
        expect(ailing).to_have_count(0)
        Visitor(page, listener).follows_the_console(lambda: "This coup" in note.text_content())
        assert len(listener.events("result")) == 1
        expect(plug).to_be_disabled()
        assert page.request.post(url + "dealer", data={"plugged": False}).json()["plugged"]


@pytest.mark.long
def test_a_coup_dealt_unheard_is_keyed_in_and_a_mishap_can_follow(tmp_path, open_page):  # noqa: F811
    with demo(tmp_path, "--by-hand", "--no-camera", "--speed", "20") as (url, listener):
        page = open_page(url, SIZE)
        expect(page.locator("#draw")).to_be_enabled(timeout=30_000)
        page.locator("#plug").click()
        page.get_by_role("button", name="Deals itself").click()
        expect(page.locator("#note")).to_contain_text("has missed some", timeout=30_000)
        page.get_by_role("button", name="By hand").click()
        visitor = Visitor(page, listener)
        visitor.follows_the_console(lambda: listener.events("result"))
        page.locator("#plug").click()
        expect(page.frame_locator("#console").locator(".device.ailing")).to_have_count(0)
        visitor.suffers("wrong-hand")


@pytest.mark.long
def test_following_the_console_settles_each_mishap(tmp_path, open_page):  # noqa: F811
    with demo(tmp_path, "--by-hand", "--no-camera", "--speed", "20") as (url, listener):
        page = open_page(url, SIZE)
        visitor = Visitor(page, listener)
        draw, console = page.locator("#draw"), page.frame_locator("#console")

        # A press that comes while no card is due is not kept for later.
        console.locator('[data-name="menu"]').click()
        console.locator('[data-name="pause"]').click()
        expect(console.locator("#say")).to_have_text("Table paused")
        expect(draw).to_be_disabled()
        expect(page.locator("#note")).to_contain_text("Press Resume")
        page.request.post(url + "dealer", data={"draw": True})
        console.locator('[data-name="resume"]').click()
        expect(draw).to_be_enabled()
        assert listener.events("card") == []

        for name in MISHAPS:
            if name not in NEED_THE_CAMERA:
                visitor.suffers(name)
