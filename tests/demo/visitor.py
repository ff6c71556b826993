"""The demo as a process, and a visitor who does only what its page and the console say."""

import os
import re
import signal
import socket
import subprocess
import time
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from playwright.sync_api import TimeoutError as NotInTime
from playwright.sync_api import expect

from controller.demo.launch import USUAL_PORTS
from controller.demo.mishaps import MISHAPS
from tests.support.broker import Listener
from tests.support.console import DOUBLE_TAP_SECONDS
from tests.support.rig import TABLESIDE
from tests.support.waiting import is_listening, wait_for

# What the table reports. The other mishaps must leave no trace.
REPORTED = {
    "unreadable": "scanner-error",
    "misread": "camera-disagrees",
    "wrong-hand": "wrong-hand",
    "missing-card": "missing-card",
    "overdraw": "overdraw",
    "overdraw-kept": "overdraw",
    "early-card": "early-card",
    "wrong-verdict": "verdict-mismatch",
    "shoe-error": "scanner-error",
    "restart": "scanner-restarted",
    "too-few-cards": "too-few-cards",
    "lost-frame": "lost-frames",
}
VOIDED = ("restart", "too-few-cards")
PATIENCE_SECONDS = 120


@contextmanager
def demo(folder, *flags):
    """Gives its first address and a listener. The usual ports are taken, and Ctrl-C ends it."""
    with ExitStack() as stack:
        for port in USUAL_PORTS.values():
            with suppress(OSError):
                stack.enter_context(socket.create_server(("127.0.0.1", port)))
        process = subprocess.Popen(
            [*TABLESIDE, "demo", *flags],
            stdout=subprocess.PIPE,
            stderr=stack.enter_context((folder / "log").open("w")),
            text=True,
            start_new_session=True,
        )
        stack.enter_context(process)
        stack.callback(lambda: process.poll() is None and os.killpg(process.pid, signal.SIGKILL))
        said = ""
        for line in process.stdout:
            said += line
            if line.endswith(".toml\n"):
                break
        ports = [int(port) for port in re.findall(r"127\.0\.0\.1:(\d+)", said)]
        with closing(Listener(ports[-1], "demo")) as listener:
            yield re.search(r"http://\S+", said)[0], listener
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(30) == 0
        assert not any(map(is_listening, ports))
        assert not Path(said.split()[-1]).exists()
        assert "Traceback" not in (folder / "log").read_text()


class Visitor:
    def __init__(self, page, listener):
        self.page, self.listener = page, listener
        self.console = page.frame_locator("#console")
        self._pressed_at = 0

    def suffers(self, name):
        """Checks that the coup ends as it should. Gives the large words of each press."""
        mishap, note = MISHAPS[name], self.page.locator("#note")
        button = self.page.locator(f'#mishaps [value="{name}"]')
        expect(button).to_have_text("".join(mishap))
        earlier = len(self.listener.events())
        button.click()
        expect(note).to_contain_text(mishap.then)
        obeyed = self.follows_the_console(
            lambda: mishap.then not in note.text_content(), hurried=name != "early-card"
        )

        wait_for(lambda: self._has_ended_rightly(name, earlier), f"the true ending of {name}")
        events = self.listener.events()[earlier:]
        reasons = [event["reason"] for event in events if event["type"] == "irregularity"]
        assert REPORTED[name] in reasons if name in REPORTED else not reasons, (name, reasons)
        return obeyed

    def follows_the_console(self, until, *, hurried=True):
        obeyed, deadline = [], time.monotonic() + PATIENCE_SECONDS
        while not until():
            assert time.monotonic() < deadline, (obeyed, self._words())
            with suppress(NotInTime):  # the screen moved on before the press
                obeyed += self._next_step(hurried=hurried)
        return obeyed

    def _has_ended_rightly(self, name, earlier):
        endings = [
            it for it in self.listener.events()[earlier:] if it["type"] in ("result", "void")
        ]
        voids = [ending for ending in endings if ending["type"] == "void"]
        assert len(voids) <= (name in VOIDED)
        dealt = [self._dealt(hand) for hand in ("player", "banker")]
        results = [[it.get("player"), it.get("banker")] for it in endings]
        return voids if name in VOIDED else dealt in results

    def _words(self):
        return self.console.locator("#say").text_content()

    def _dealt(self, hand):
        cards = self.page.locator(f"#felt .{hand} .card")
        return cards.evaluate_all("cards => cards.map((card) => card.dataset.card)")

    def _next_step(self, *, hurried):
        draw = self.page.locator("#draw:enabled")
        gold = self.console.locator(
            "#bar .main" + ':not([data-name="close-betting"])' * (not hurried)
        )
        if draw.count():
            with self.page.expect_response(lambda response: response.request.method == "POST"):
                draw.dispatch_event("click", timeout=500)
        elif self.console.locator("#sheet:visible").count():
            self._press('#sheet [data-name="other"]')
        elif gold.count():
            words, name = self._words(), gold.get_attribute("data-name", timeout=500)
            self._press(f'#bar .main[data-name="{name}"]')
            return [words] * (name != "close-betting")
        elif self.console.locator("#keying:visible").count() and "missing" not in self._words():
            return self._key_in()
        self.page.wait_for_timeout(100)
        return []

    def _key_in(self):
        words, title = self._words(), self.console.locator("#keying h2").text_content(timeout=500)
        hand, place = re.match(r"(\w+)'s (\w+)", title.lower()).groups()
        for rank, suit in self._dealt(hand)[("first", "second", "third").index(place) :][:1]:
            self._press(f'#keying [data-name="rank-{rank}"]')
            self._press(f'#keying [data-name="suit-{suit}"]')
            return [words]
        return []

    def _press(self, selector):
        time.sleep(max(self._pressed_at + DOUBLE_TAP_SECONDS - time.monotonic(), 0))
        self.console.locator(selector).click(timeout=3000)
        self._pressed_at = time.monotonic()
        self.page.wait_for_timeout(300)
