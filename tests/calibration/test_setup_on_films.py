"""The real command, in Chromium, over real cards on real cloth."""

import json
import os

import cv2
import pytest
from playwright.sync_api import expect

from calibration.setup.feed import Refused
from calibration.setup.session import Session
from controller.devices.camera.controls import Controls, load_controls
from controller.devices.camera.layout import load_layout, points, save_layout
from controller.game.tableau import SLOTS
from tests.support.films.dealer import RATE, SPOTS, Lying, Moment
from tests.support.films.lens import FLAWS, Lens, write_h264
from tests.support.setup import setting_up
from tests.support.shared import program, shared

CARDS = dict(zip(SLOTS, ["7H", "KS", "2D", "9C", "5S", "4H"], strict=True))
BARE, SIX = Moment(), Moment(tuple(Lying(card, *SPOTS[slot]) for slot, card in CARDS.items()))
SCREEN = (1280, 800)
# A stand-in for the Pi's library. It shows one picture, and notes the controls that it is given.
PICAMERA2 = """
import json, pathlib, time, cv2, numpy
HERE = pathlib.Path(__file__).parent

class Picamera2:
    def __init__(self, number):
        self._given, self._picture = {}, cv2.imread(str(HERE / "view.png"))
    def set_controls(self, controls):
        self._given |= controls
    def start(self):
        (HERE / "given.json").write_text(json.dumps(self._given))
    def capture_array(self):
        time.sleep(0.1)
        if not (HERE / "view.png").exists():
            raise RuntimeError("timed out")
        self._picture = self._picture ^ 1
        return self._picture
    def capture_metadata(self):
        return dict(LensPosition=0.9, ExposureTime=10000, AnalogueGain=2, ColourTemperature=4100)
    create_video_configuration = configure = close = lambda *_, **__: None
"""


@pytest.fixture(autouse=True)
def _photos():
    shared("photos")
    program("ffmpeg")


def press(page, name):
    page.get_by_role("button", name=name).click()


def sees(page, selector, words):
    expect(page.locator(selector)).to_contain_text(words)


@pytest.mark.long
def test_a_video_is_paused_and_replayed_on_the_way_to_a_profile(tmp_path, open_page):
    lens, film, profile = Lens("four-corner", "blue", FLAWS["tilt"]), tmp_path / "f.mp4", tmp_path
    write_h264(film, lens.film([BARE] * RATE + [SIX] * RATE))
    with setting_up(film, profile) as (process, url):
        page = open_page(url, SCREEN)

        def wind(seconds):
            with page.expect_response(lambda reply: "seconds" in (reply.request.post_data or "")):
                page.locator("#position").fill(str(seconds))

        sees(page, "#marker-count", "of 4")
        expect(page.locator("#position")).to_have_value("0")  # it has waited for the installer
        wind(1.5)
        press(page, "The table is empty")
        sees(page, "#problem", "There seem to be cards on the table")
        wind(0.5)
        press(page, "The table is empty")
        expect(page.locator("#position")).to_have_value("1.9")  # it plays on, and stays at its end
        with page.expect_response("**/do/find"):
            press(page, "Find the boxes")
        press(page, "4 Deck")
        press(page, "Read these cards")
        expect(page.locator("select[name=banker_3]")).to_have_value("4H")
        for needed in [*page.locator("#cards select").all(), page.locator("#learn")]:
            expect(needed).to_be_in_viewport(ratio=1)
        held = []
        page.route("**/do/cards", lambda route: held.append(route))
        press(page, "Read these cards")
        press(page, "5 Report")
        held.pop().continue_()  # the cards are read after the installer has gone on
        press(page, "Check and save")
        sees(page, "#verdict", "Passed")
        expect(page.locator("#cards select")).to_have_count(0)

        wind(0)
        press(page, "Check and save")
        sees(page, "#verdict", "Failed. The profile holds the layout that passed earlier")
        sees(page, "#final-checks", "No card is seen face up in Player 1, Banker 1")
        press(page, "Close the set-up")
        assert process.wait(60) == 1
        assert "holds the layout of the last check that passed" in process.stdout.read()
    made, true = load_layout(profile)[0], lens.profile()[0]
    for slot in SLOTS:
        assert abs(points(made.boxes[slot]).mean(0) - points(true.boxes[slot]).mean(0)).max() < 8


@pytest.mark.long
def test_controls_are_set_and_saved_and_a_lost_camera_fails(tmp_path, open_page):
    lens, profile = Lens("jumbo"), tmp_path / "camera"
    save_layout(profile, *lens.profile())
    cv2.imwrite(str(tmp_path / "view.png"), next(lens.film([SIX])))
    (tmp_path / "picamera2.py").write_text(PICAMERA2)
    with setting_up("picamera2", profile, env=os.environ | {"PYTHONPATH": tmp_path}) as (_, url):
        page = open_page(url, SCREEN)
        sees(page, "#marker-count", "4 of 4")
        press(page, "Lock as they are now")
        expect(page.get_by_label("Exposure")).to_have_value("10")
        with page.expect_response("**/do/controls"):
            page.get_by_label("Mains").select_option("50")
        press(page, "3 Check")
        sees(page, "#checks", "It is steady")
        press(page, "5 Report")
        press(page, "Check and save")
        sees(page, "#verdict", "Passed")
        given = json.loads((tmp_path / "given.json").read_text())
        assert (given["ExposureTime"], given["AeFlickerPeriod"]) == (10_000, 10_000)
        assert load_controls(profile) == Controls(
            focus=0.9, exposure_ms=10, gain=2, white_balance_kelvin=4100, mains_hertz=50
        )

        (tmp_path / "view.png").unlink()
        press(page, "3 Check")
        sees(page, "#checks", "No picture from the Pi's camera")
        expect(page.locator("#checks .pass")).to_have_count(0)


@pytest.mark.parametrize(
    ("light", "card_pixels", "advice"),
    [(0.12, 160, "Add light"), (1, 70, "Lower the camera"), (1, 40, "Lower the camera")],
)
def test_a_dark_or_distant_picture_gets_only_the_advice_that_helps(
    tmp_path, light, card_pixels, advice
):
    pictures = Lens("four-corner", card_pixels=card_pixels).film([BARE, SIX])
    write_h264(tmp_path / "f.mp4", (cv2.convertScaleAbs(one, alpha=light) for one in pictures))
    session = Session(str(tmp_path / "f.mp4"), (1280, 720), tmp_path)
    with pytest.raises(Refused, match=advice) as refusal:  # noqa: PT012 (at whichever step)
        assert "occupied" not in session.take_empty()
        session.video(False, 1)
        session.find_boxes()
    assert not any(word in str(refusal.value) for word in ("marker", "box", "focus", "lens"))
