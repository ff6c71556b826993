"""The real command, in Chromium, over the simulated network camera."""

import contextlib
import http.client
import math
import subprocess
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from calibration.setup.boxes import boxes_around, find_cards
from calibration.setup.checks import check_all
from calibration.setup.session import watch
from controller.devices.camera.layout import load_layout, points
from controller.devices.camera.reading import Deck, Reader
from controller.devices.camera.sources import Frame
from controller.game.tableau import SLOTS
from controller.rehearsal.simulator.camera import SimulatedCamera
from controller.rehearsal.simulator.camera.studio import Decor, Scene, Studio
from tests.support.browser import launch
from tests.support.setup import COMMAND, setting_up

CARDS = dict(zip(SLOTS, ["7H", "KS", "2D", "9C", "AS", "4H"], strict=True))


def distance(one, other):
    return abs(points(one).mean(axis=0) - points(other).mean(axis=0)).max()


@pytest.mark.long
def test_an_installer_goes_from_a_bare_table_to_a_saved_profile(tmp_path):
    profile = tmp_path / "made"
    with (
        SimulatedCamera(tmp_path, hands=False) as camera,
        setting_up(camera.source, profile) as (process, url),
        launch() as browser,
    ):
        page = browser.new_page()
        faults = []
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: faults.append(error))

        def press(name):
            page.get_by_role("button", name=name).click()

        def sees(selector, words):
            expect(page.locator(selector)).to_contain_text(words, timeout=60_000)

        page.goto(url)
        sees("#marker-count", "4 of 4")
        press("The table is empty")
        press("Find the boxes")
        sees("#problem", "the camera finds 0")
        for slot, card in CARDS.items():
            camera.place(slot, card)
        press("5 Report")
        press("Check and save")
        sees("#verdict", "Failed")
        assert not (profile / "layout.json").exists()

        camera.wait()
        press("2 Boxes")
        with page.expect_response("**/do/find"):
            press("Find the boxes")
        with page.expect_response("**/do/boxes"):
            box = "[data-slot=player_{}] polygon".format
            page.drag_and_drop(box(1), box(2))
        press("Next: check")
        sees("[data-slot=player_2]", "7♥")
        press("Next: teach")
        press("Read these cards")
        page.locator("select[name=banker_1]").select_option("5D")  # a slip: it is a king
        press("learn them")
        sees("#problem", "Could not learn Banker 1")
        press("Next: the report")
        press("Check and save")
        sees("#verdict", "Passed")
        press("Close the set-up")
        assert process.wait(60) == 0
        assert "PASS  Focus" in process.stdout.read()
        assert faults == []

    made, true = load_layout(profile)[0], load_layout(camera.profile)[0]
    swapped = {"player_1": "player_2", "player_2": "player_1"}
    for slot in SLOTS:
        assert distance(made.boxes[slot], true.boxes[swapped.get(slot, slot)]) < 12
    assert made.card_length == pytest.approx(true.card_length, rel=0.05)
    assert Deck.load(profile).known == set(CARDS.values()) - {"KS"}


def test_other_sites_and_bad_requests_are_refused(tmp_path):
    with (
        SimulatedCamera(tmp_path) as camera,
        setting_up(camera.source, camera.profile) as (process, url),
    ):
        here = url.removeprefix("http://").strip("/")
        own = {"Origin": f"http://{here}"}
        rebound = {"Host": "evil.example", "Origin": "http://evil.example"}
        for method, path, headers, body, status in [
            ("POST", "/do/state", own, "", 200),
            ("GET", "/", {"Host": "localhost:9000"}, "", 200),
            ("GET", "/picture.jpg", {"Host": "localhost.evil.example"}, "", 403),
            ("POST", "/do/forget", rebound, "", 403),
            ("POST", "/do/forget", {"Origin": "http://evil.example"}, "", 403),
            ("POST", "/do/forget", {"Origin": "null"}, "", 403),
            ("POST", "/do/boxes", own, '{"player_1": 3}', 400),
            ("POST", "/do/learn", own, '{"player_1": "AS"}', 409),
            ("POST", "/do/learn", own, " " * 20_000, 413),
        ]:
            with contextlib.closing(http.client.HTTPConnection(here)) as connection:
                connection.request(method, path, body, headers)
                assert connection.getresponse().status == status, (path, headers)
        process.terminate()
        assert process.wait(60) == 1


def test_a_source_that_is_no_video_is_named(tmp_path):
    arguments = ["--profile", tmp_path, "--source", tmp_path / "typo.mp4"]
    refused = subprocess.run([*COMMAND, *arguments], capture_output=True, text=True)
    assert (refused.returncode, "typo.mp4" in refused.stderr) == (2, True)


@pytest.mark.parametrize(
    ("decor", "fault", "failure"),
    [
        (Decor(), Scene(blur=1.8), "Focus"),
        (Decor(), Scene(light=0.35), "Light"),
        (Decor(glare=170), Scene(), "Glare"),
    ],
)
def test_a_poor_picture_fails_the_right_check(decor, fault, failure):
    studio = Studio(decor=decor)
    empty = studio.shoot(fault)
    frame = studio.shoot(replace(fault, cards=tuple(map(studio.lay, CARDS, CARDS.values()))))
    frames = [Frame(frame, at / 10, math.inf) for at in range(12)]
    layout = boxes_around(find_cards(frame, empty), frame)
    checks = check_all(*watch(layout, empty, frames, Reader(None)), known=52)
    assert {check.name for check in checks if check.verdict == "fail"} - {"Reading"} == {failure}
