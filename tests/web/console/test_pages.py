"""What the pages draw and sound, given views that a daemon could not be made to give quickly."""

import json

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from controller.config.display import LANGUAGES
from controller.game.felt import Box, Felt
from controller.words import catalogue
from tests.support.console import Dealer
from tests.support.coups import BANKER_WINS, NATURAL
from tests.support.shared import program

COUNT_SOUNDS = """() => {
  window.sounds = [];
  for (const kind of [OscillatorNode, AudioBufferSourceNode]) {
    const start = kind.prototype.start;
    kind.prototype.start = function (...at) { sounds.push(kind.name); start.apply(this, at) };
  }
}"""


def test_the_cameras_picture_and_guesses_settle_a_card_in_one_touch(serve, open_page):
    served = serve({"scanner": "none", "camera": True})
    camera = served.settings.camera
    for folder in (camera.pictures, camera.profile):
        folder.mkdir()
    cv2.imwrite(str(camera.pictures / "a.jpg"), np.zeros((400, 600, 3), np.uint8))
    box = [[100, 100], [200, 100], [200, 250], [100, 250]]
    layout = {"size": [600, 400], "boxes": {"player_1": box}}
    (camera.profile / "layout.json").write_text(json.dumps(layout))
    dealer = Dealer(page := open_page(served.url))
    dealer.sees("Place your bets")
    page.evaluate(COUNT_SOUNDS)

    served.table.give(Felt((Box("player_1", "up", None, ("8H", "8D")),), "a.jpg"))
    with page.expect_response("**/picture?*") as picture:
        served.show()
    assert picture.value.body() == (camera.pictures / "a.jpg").read_bytes()
    expect(page.locator(".close-up")).to_have_attribute("viewBox", "92 88 116 174")
    assert "OscillatorNode" in page.evaluate("sounds")
    dealer.press("guess-8D", "#evidence")
    expect(page.locator('[data-slot="player_1"] .card')).to_have_attribute("data-card", "8D")


def test_a_double_tap_acts_once_though_the_screen_has_changed(serve, open_page):
    served = serve({"scanner": "reader", "confirm": True})
    served.table.read(NATURAL)
    served.show()
    dealer = Dealer(page := open_page(served.url))
    dealer.sees("Confirm the result")
    page.evaluate("""async () => {
      const tap = () => {
        const click = new MouseEvent("click", { clientX: 99, clientY: 450 });
        Object.defineProperty(click, "timeStamp", { value: 1000 });
        document.querySelector("#bar .main").dispatchEvent(click);
      };
      tap();
      while (!document.querySelector('[data-name="close-betting"]')) await new Promise(setTimeout);
      tap();
    }""")
    dealer.do("pause")
    dealer.sees("Table paused")
    assert [action.name for action in served.asked] == ["confirm", "pause"]


def test_an_outcome_is_shown_and_spoken_with_no_result_pause(serve, open_page):
    program("espeak-ng")
    served = serve(speech="outcomes", language="es")
    dealer = Dealer(page := open_page(served.url))
    dealer.sees("Hagan sus apuestas")
    page.evaluate(COUNT_SOUNDS)
    served.table.deal(BANKER_WINS)
    with page.expect_request("**/speech/**") as speech:
        served.show()
    assert speech.value.url.endswith("/speech/es/say.wins?high=7&low=6&hand=banker")
    expect(page.locator("#ribbon")).to_have_text("Jugada 1 · Gana Banca, 7 a 6")
    page.wait_for_function("() => sounds.includes('AudioBufferSourceNode')")
    dealer.do("language")
    dealer.press("ko")
    dealer.sees("베팅하세요")


@pytest.mark.parametrize("size", [(800, 480), (480, 800)])
def test_every_prompt_fits_in_every_language(serve, open_page, size):
    served = serve()
    page = open_page(served.url, size)
    expect(page.locator("#say")).to_be_visible()
    keys = [key for key in catalogue("en") if key.startswith(("say.", "why.", "doubt.", "error."))]
    spilling = page.evaluate(
        """async ([languages, keys]) => {
          const { desk } = await import("/static/console/desk.js");
          const { loadWords } = await import("/static/common/words.js");
          const args = { hand: "banker", slot: "player_2", high: 9, low: 8, count: 10, code: 99,
                         player: 6, banker: 5, third: 4 };
          const spilling = [];
          for (const language of languages) {
            await loadWords(language);
            for (const key of keys) {
              const [say, why] = key.startsWith("say.") ? [key, "why.burn"] : ["say.check", key];
              Object.assign(desk.table.state, { phase: "held", prompt: { say, why, args } });
              desk.draw();
              const [box, line] = ["#prompt", "#say"].map((id) => document.querySelector(id));
              const tall = line.parentNode.offsetHeight > box.offsetHeight;
              const wide = line.scrollWidth > line.clientWidth;
              const small = parseFloat(getComputedStyle(line).fontSize) < 26;
              if (tall || wide || small) spilling.push([language, key]);
            }
          }
          return spilling;
        }""",
        [LANGUAGES, keys],
    )
    assert spilling == []
