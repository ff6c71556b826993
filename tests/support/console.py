"""A dealer at the console, and the web server over the pure table."""

import json
import math
import threading
import time
from concurrent.futures import Future
from http.client import HTTPConnection

from playwright.sync_api import expect

from controller.config import parse, pins
from controller.table.facts import Declined
from controller.table.view import console_view
from controller.web.console.server import Display
from tests.support.table import Table
from tests.support.waiting import free_port, wait_for

PINS = {"Dealer A": "1234", "Pit B": "987654"}
STAFF = [
    {"name": "Dealer A", "pin_hash": pins.hashed(PINS["Dealer A"])},
    {"name": "Pit B", "role": "supervisor", "pin_hash": pins.hashed(PINS["Pit B"])},
]

DOUBLE_TAP_SECONDS = 0.55  # the console ignores a second Enter, or tap, within half a second
KEYS = {
    "↵": "NumpadEnter",
    "•": "NumpadDecimal",
    "/": "NumpadDivide",
    "\N{ASTERISK OPERATOR}": "NumpadMultiply",
    "−": "NumpadSubtract",
    "+": "NumpadAdd",
}


class Dealer:
    """Presses buttons by touch, or by the keys that they are marked with."""

    def __init__(self, page, by="touch"):
        self.page, self.by = page, by
        self._last = (None, 0)

    def sees(self, say, why=None):
        expect(self.page.locator("#say")).to_have_text(say)
        if why is not None:
            expect(self.page.locator("#why")).to_have_text(why)

    def offered(self):
        return self.page.eval_on_selector_all("#bar button", "all => all.map(b => b.dataset.name)")

    def do(self, name):
        """From the bar, or else from the menu."""
        if name not in self.offered():
            self.press("menu", "#bar")
            self.press(name)
        else:
            self.press(name, "#bar")

    def press(self, name, within="#sheet", label=None):
        button = self.page.locator(f'{within} [data-name="{name}"]', has_text=label)
        expect(button).to_be_visible()
        if self.by == "touch":
            x, y = button.evaluate(
                "b => { const r = b.getBoundingClientRect();"
                " return [r.x + r.width / 2, r.y + r.height / 2] }"
            )
            self._pace((x, y))
            self.page.touchscreen.tap(x, y)
        else:
            marks = "".join(button.locator("kbd").all_text_contents())
            self.keys(marks or button.inner_text().replace("OK", "↵"))

    def keys(self, marks):
        for mark in marks:
            self._pace(mark)
            self.page.keyboard.press(KEYS.get(mark, f"Numpad{mark}"))

    def card(self, card, within="#keying"):
        self.press(f"rank-{card[0]}", within)
        self.press(f"suit-{card[1]}", within)

    def follows(self, felt):
        """Does just what the screen says, until the coup ends. Gives the places that were keyed."""
        keyed, page = [], self.page
        over = page.locator("#ribbon:not(:empty), #felt .won, #felt .tied")
        gold = page.locator('#bar .main:not([data-name="close-betting"])')
        for _ in range(12):
            expect(over.or_(gold).or_(page.locator("#keying:visible")).first).to_be_visible()
            if over.count():
                return keyed
            with page.expect_response("**/api/actions/*"):
                before = page.locator("#words").text_content()
                if gold.count():
                    self.press(gold.get_attribute("data-name"), "#bar")
                else:
                    keyed.append(page.locator(".slot.marked").get_attribute("data-slot"))
                    place = page.locator("#keying h2").text_content()
                    expect(page.locator("#words")).to_contain_text(place)
                    self.card(felt[keyed[-1]])
            wait_for(lambda was=before: page.locator("#words").text_content() != was)
        raise AssertionError("following the screen does not end the coup")

    def number(self, digits):
        for key in [*digits, "Enter"]:
            self.press(f"key-{key}")

    def prove(self, name, pin=None):
        self.press("person", label=name)
        self.number(pin or PINS[name])

    def _pace(self, press):
        last, at = self._last
        near = isinstance(press, tuple) and isinstance(last, tuple) and math.dist(press, last) < 30
        if near or press == last == "↵":
            time.sleep(max(at + DOUBLE_TAP_SECONDS - time.monotonic(), 0))
        self._last = (press, time.monotonic())


def call(port, path, body=None, method=None, **headers):
    """The status, the body and the headers."""
    connection = HTTPConnection("127.0.0.1", port, timeout=30)
    data = json.dumps(body) if isinstance(body, dict) else body
    connection.request(method or ("GET" if body is None else "POST"), path, data, headers)
    response = connection.getresponse()
    content = response.read()
    connection.close()
    is_json = response.headers.get_content_type() == "application/json"
    return response.status, json.loads(content) if is_json else content, response.headers


class Served:
    """The real server with no daemon, so that a test can stall it or make up what it shows."""

    def __init__(self, folder, rules=None, **display):
        self.port = display.setdefault("port", free_port())
        self.url = f"http://127.0.0.1:{self.port}"
        document = {"table": {"id": "t1"}, "scanner": {"protocol": "manual"}, "display": display}
        self.settings = parse(document, folder)
        self._document, self._folder = document, folder
        self.table = Table(**{"betting_ms": 0, "result_ms": 0} | (rules or {}))
        self.health = dict.fromkeys(("scanner", "camera", "broker", "disk"), "ok")
        self.asked, self.reports, self.beating = [], [], True
        self.display = Display(
            self.settings, self._ask, lambda: b"up 1\n", lambda *report: self.reports.append(report)
        )
        self.show()
        self._closed = threading.Event()
        self._threads = [threading.Thread(target=run) for run in (self.display.run, self._beat)]
        for thread in self._threads:
            thread.start()
        wait_for(lambda: self.reports, "the server to try its port")

    def show(self, console=None, **changes):
        health = {name: {"status": status, "detail": ""} for name, status in self.health.items()}
        self.display.show(
            self.table.view | {"health": health} | changes,
            console_view(self.table.state) | (console or {}),
        )

    def reconfigure(self, **display):
        document = self._document | {"display": self._document["display"] | display}
        self.display.reconfigure(parse(document, self._folder))

    def call(self, *request, **headers):
        return call(self.port, *request, **headers)

    def close(self):
        self._closed.set()
        self.display.stop()
        for thread in self._threads:
            thread.join()

    def _ask(self, action):
        self.asked.append(action)
        facts = [entry.fact for entry in self.table.give(action)]
        self.show()
        answer = Future()
        answer.set_result(next((fact for fact in facts if isinstance(fact, Declined)), None))
        return answer

    def _beat(self):
        while not self._closed.wait(0.2):
            if self.beating:
                self.display.beat()
