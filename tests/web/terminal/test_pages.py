"""The reference terminal and the pit view in Chromium, with two real tables on amqtt."""

import json
import re
import subprocess
from contextlib import ExitStack, closing
from types import SimpleNamespace
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest
from playwright.sync_api import expect

from controller.terminal import Broker
from controller.web.pit.server import pit_app
from controller.web.terminal.server import terminal_app
from firmware_protocol.messages import Drawn
from tests.mqtt.floor import Probe, table_on
from tests.support.browser import chromium, open_page  # noqa: F401
from tests.support.coups import BANKER_WINS, NATURAL, shoe_messages
from tests.support.rig import TABLESIDE, tableside
from tests.support.waiting import free_port, is_listening, wait_for
from tests.terminal.running import Loop

MARKUP = "<i>two"


@pytest.fixture
def floor(tmp_path):
    with ExitStack() as stack:
        loop = stack.enter_context(closing(Loop()))
        port, rigs = loop.amqtt(), []
        for name in ("1", MARKUP):
            probe = Probe(table=name, version=3, port=port)
            rigs.append(stack.enter_context(closing(table_on(tmp_path / name, port, name, probe))))
            rigs[-1].start(wait=False, table={"betting_seconds": 600})
        yield SimpleNamespace(
            rigs=rigs,
            terminal=loop.serve(terminal_app(Broker(port=port), "a")),
            pit=loop.serve(pit_app(Broker(port=port))),
        )


@pytest.mark.long
def test_an_evening_at_two_tables(floor, open_page):  # noqa: F811
    one, two = floor.rigs
    page = open_page(floor.terminal, (1280, 800), reduced_motion="reduce")
    balance, notice = page.locator("#balance"), page.locator("#notices b").last

    def tap(*names):
        for name in names:
            page.locator(f"[data-bet='{name}'], .tools [id='{name}'], #chips .rank-{name}").click()

    expect(page.locator("nav b")).to_have_text([MARKUP, "1"])
    page.locator("nav button").last.click()
    expect(page.locator("#seconds")).to_have_text(re.compile(r"^(5\d\d|600)$"))
    tap("banker", "banker", "tie", "undo", "double", "player")
    expect(notice).to_have_text("Back Player or Banker, not both")
    expect(balance).to_have_text("980.00")

    page.locator("nav button").first.click()
    tap("4", "player")
    expect(balance).to_have_text("480.00")
    tap("player")
    expect(notice).to_have_text("Not accepted: your balance is too low")
    expect(page.locator("[data-bet=player] .chip").last).to_have_text("500")

    page.locator("nav button").last.click()
    *cards, verdict = shoe_messages(BANKER_WINS)
    one.send(*cards)
    expect(page.locator("#player .card")).to_have_count(3)
    expect(page.locator("[data-bet=tie]")).to_be_disabled()
    one.send(verdict)
    expect(notice).to_have_text("You win 19.00")
    expect(balance).to_have_text("519.00")
    expect(page.locator(".big_road .mark.banker")).to_have_count(1)

    one.act("correct", coup=1, why="a test", player=[], banker=[])
    expect(page.locator("#slips li").last).to_contain_text(re.compile("Coup 1.*Corrected"))
    expect(balance).to_have_text("500.00")
    tap("repeat")
    expect(page.locator("#in-play")).to_have_text("520.00")
    tap("clear")
    expect(balance).to_have_text("500.00")

    pit = open_page(floor.pit, (1280, 800))
    names = pit.locator("article h2")
    expect(names).to_have_text([MARKUP, "1"])
    one.line.unplug()
    expect(names).to_have_text(["1", MARKUP])
    expect(pit.locator("article").first).to_contain_text("Scanner: down")
    two.send(*shoe_messages(NATURAL)[:4], Drawn("player_3", "4C"))
    expect(names).to_have_text([MARKUP, "1"])
    expect(pit.locator("article.held")).to_contain_text("Stop: one card too many")
    one.stop()
    expect(pit.locator("#summary span")).to_have_text(["2 tables", "1 held", "1 offline"])
    expect(page.locator("#say")).to_have_text("Table offline")


def status_of(url, body=None, **headers):
    try:
        with urlopen(Request(url, body and json.dumps(body).encode(), headers)) as response:
            return response.status
    except HTTPError as error:
        return error.code


@pytest.mark.parametrize("command", ["terminal", "pit"])
def test_the_command_serves_its_own_page_alone_even_with_no_broker(command):
    port = free_port()
    flags = [command, "--port", str(free_port()), "--page-port", str(port)]
    with subprocess.Popen([*TABLESIDE, *flags], stderr=subprocess.PIPE, text=True) as process:
        try:
            wait_for(lambda: is_listening(port))
            url, wish = f"http://127.0.0.1:{port}", {"table": "t", "shoe": 1, "coup": 1, "bets": {}}
            assert status_of(url) == 200
            assert status_of(url, Host="elsewhere.example") == 403
            assert status_of(f"{url}/live", Origin="http://elsewhere.example") == 403
            if command == "terminal":
                assert status_of(f"{url}/api/bet", wish, Origin="http://elsewhere.example") == 403
                assert status_of(f"{url}/api/bet", wish | {"bets": {"tie": -1}}) == 400
                assert status_of(f"{url}/api/bet", wish) == 404
            else:
                second = tableside(*flags)
                assert (second.returncode, "--page-port" in second.stderr) == (2, True)
        finally:
            process.terminate()
        assert process.wait(30) == 0
