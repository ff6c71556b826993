import os
import re
import signal
import socket
import subprocess
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import pytest
from playwright.sync_api import expect

from controller.demo.launch import USUAL_PORTS
from tests.support.broker import Listener
from tests.support.browser import chromium, open_page  # noqa: F401
from tests.support.rig import TABLESIDE
from tests.support.waiting import is_listening


@pytest.fixture
def demo(tmp_path):
    """Starts it with the usual ports taken, and checks that Ctrl-C leaves nothing behind."""
    with ExitStack() as stack:
        for port in USUAL_PORTS.values():
            with suppress(OSError):
                stack.enter_context(socket.create_server(("127.0.0.1", port)))
        started = []

        def start(*flags):
            log = stack.enter_context((tmp_path / "log").open("w"))
            process = subprocess.Popen(
                [*TABLESIDE, "demo", *flags],
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                start_new_session=True,
            )
            stack.enter_context(process)
            stack.callback(
                lambda: process.poll() is None and os.killpg(process.pid, signal.SIGKILL)
            )
            said = "".join(process.stdout.readline() for _ in range(10))
            ports = [int(port) for port in re.findall(r"127\.0\.0\.1:(\d+)", said)]
            started.append((process, ports, Path(said.split()[-1])))
            listener = stack.enter_context(closing(Listener(ports[-1], "demo")))
            return re.findall(r"http://\S+", said), listener

        yield start
        for process, ports, config in started:
            os.killpg(process.pid, signal.SIGINT)
            assert process.wait(30) == 0
            assert not any(map(is_listening, ports))
            assert not config.exists()
            assert "Traceback" not in (tmp_path / "log").read_text()


def test_it_deals_itself_and_the_camera_takes_over(demo):
    _, listener = demo()
    listener.wait_events("result", 2, timeout=110)
    sources = [card["source"] for card in listener.events("card") if card["coup"] == 2]
    assert sources[:2] == ["scanner"] * 2
    assert set(sources[2:]) == {"camera"}
    assert listener.events("void") == []


def test_a_visitor_deals_by_hand_and_spoils_a_coup(demo, open_page):  # noqa: F811
    (_, hands, *_), listener = demo("--by-hand", "--no-camera")
    page = open_page(hands, (1440, 800))
    console = page.frame_locator("#console").locator("body")
    page.get_by_role("button", name="wrong verdict").click()
    expect(console).to_contain_text("Place your bets")
    for count in range(1, 7):
        page.get_by_role("button", name="Draw a card").click()
        state = listener.wait_state(lambda s, n=count: len(s["player"] + s["banker"]) == n)
        if state["prompt"]["say"] != "say.card-to":
            break
    expect(console).to_contain_text("The shoe's own result differs")
    assert listener.events("result") == []
