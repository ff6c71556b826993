"""What `watch`, the client and the two pages show of a table that dies without a word."""

import signal
import subprocess
from contextlib import ExitStack, closing

import pytest
from playwright.sync_api import expect

from controller.terminal import Broker, Status
from controller.web.pit.server import pit_app
from controller.web.terminal.server import terminal_app
from tests.support.browser import chromium, open_page  # noqa: F401
from tests.support.rig import TABLESIDE
from tests.support.waiting import wait_for
from tests.terminal.running import Running

NEWER = ("run", "alive_seconds")


@pytest.mark.long
def test_a_table_killed_with_its_broker_is_offline_and_an_older_one_is_not(rig, open_page):  # noqa: F811
    rig.start()
    older = {name: value for name, value in rig.listener.state.items() if name not in NEWER}
    rig.listener.root = "tableside/older/"
    rig.listener.send("state", older, retain=True)
    rig.listener.client.publish("tableside/older/status", "online", 1, True).wait_for_publish()
    rig.listener.root = "tableside/t1/"
    rig.broker.process.send_signal(signal.SIGUSR1)  # it saves what it has retained
    wait_for(lambda: list(rig.folder.glob("*.store")))
    rig.broker.close()
    rig.kill()
    rig.broker.start()

    broker, printed = Broker(port=rig.broker.port), rig.folder / "watch"
    with ExitStack() as stack:
        command = [*TABLESIDE, "watch", "--port", str(broker.port)]
        out = stack.enter_context(printed.open("w"))
        stack.callback(stack.enter_context(subprocess.Popen(command, stdout=out)).terminate)
        client = stack.enter_context(closing(Running(broker)))
        pit = open_page(client.serve(pit_app(broker)), (1280, 800))
        terminal = open_page(client.serve(terminal_app(broker, "a", ["t1"])), (1280, 800))

        heard = client.wait(Status, lambda status: not status.online)
        assert [status.online for status in heard if status.table == "t1"] == [True, False]
        expect(pit.locator("article.offline h2")).to_have_text(["t1"])
        expect(terminal.locator("#say")).to_have_text("Table offline")
        wait_for(lambda: "t1  offline" in printed.read_text())

        rig.start()
        expect(pit.locator("#summary span")).to_have_text(["2 tables"])
        wait_for(lambda: printed.read_text().count("t1  online") == 2)
        assert client.terminal.online == {"t1": True, "older": True}
        assert "older  offline" not in printed.read_text()
