"""The table in the guest, as its technician and its dealer work it."""

import json
import shlex
from contextlib import suppress
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from firmware_protocol import PROTOCOLS
from tests.appliance.guest import PATIENCE
from tests.support.waiting import wait_for

FOLDER = "/var/lib/tableside/t1"
CONFIG = f"{FOLDER}/table.toml"


class Table:
    def __init__(self, guest, listener):
        self.guest, self.listener = guest, listener
        self.encoder = PROTOCOLS["angel-eye"].encoder()

    def command(self, words, **options):
        return self.guest.run(f"sudo -u tableside tableside {words} --config {CONFIG}", **options)

    def install(self, folder):
        self.guest.copy(folder, folder.name)
        wheels = "PIP_NO_INDEX=1 PIP_FIND_LINKS=wheels/3.11"
        script = "systemd/install.sh --from wheels/3.11/tableside-*.whl t1"
        self.guest.run(f"cd {folder.name} && sudo {wheels} {script}")

    def set(self, section, key, value):
        line = f"{key} = {json.dumps(value)}"
        edit = rf"/^\[{section}\]/,/^\[/ s|^#\? *{key} =.*|{line}|"
        self.guest.run(
            f"sed -i {shlex.quote(edit)} {CONFIG} && grep -qxF {shlex.quote(line)} {CONFIG}"
        )

    def service(self, name):
        return self.guest.run(f"systemctl show tableside@t1 --value -p {name}").strip()

    def wait(self, condition, what):
        return wait_for(condition, lambda: f"{what}; {self.listener.state}", PATIENCE / 3, 0.2)

    def wait_health(self, part, *statuses):
        def condition():
            found = self.listener.state.get("health", {}).get(part, {})
            return found.get("status") in statuses and found

        return self.wait(condition, f"{part} to be {statuses}")

    def starts_after(self, cause):
        """Waits until a new process is online."""
        before = self.listener.state.get("run")
        cause()
        self.wait(lambda: self.listener.state.get("run", before) != before, "a new start")

    def send(self, *messages):
        copies = [copy for message in messages for copy in self.encoder.encode(message)]
        self.guest.shoe.sendall(b"".join(copies))

    def cards_out(self, count):
        def shown():
            return len(self.listener.state["player"] + self.listener.state["banker"])

        self.wait(lambda: shown() == count and self.listener.state["phase"] != "result", "cards")

    def bet(self, stake):
        """On Player. The slowness of emulation can close betting, so the dealer opens it again."""

        def accepted():
            self.press("open-betting")
            state = self.listener.state
            slip = {
                "id": f"{state['seq']}-{stake}",
                "type": "bet",
                "seat": 1,
                "bets": {"player": stake},
            }
            answer = self.listener.ask(slip | {key: state[key] for key in ("shoe", "coup")})
            return answer.get("reason") != "closed" and answer

        return self.wait(accepted, "betting to open")

    def press(self, action):
        """If the console offers it."""
        address = f"http://127.0.0.1:{self.guest.pages_port}/api"
        with urlopen(f"{address}/state") as page:
            state = json.load(page)
        if action in state["console"]["actions"]:
            body = json.dumps({key: state[key] for key in ("shoe", "coup")}).encode()
            headers = {"Content-Type": "application/json"}
            with suppress(HTTPError):  # the table has moved on
                urlopen(Request(f"{address}/actions/{action}", body, headers)).close()

    def result(self, number):
        """The dealer confirms, if asked."""

        def given():
            if self.listener.state["phase"] == "held":
                self.press("confirm")
            return self.listener.events("result")[number - 1 :]

        result = self.wait(given, f"result {number}")[0]
        return result["player"], result["banker"]
