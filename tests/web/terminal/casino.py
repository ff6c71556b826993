"""A real table, the real terminal as a process of its own, and a wallet on loopback."""

import json
import os
import subprocess
from contextlib import ExitStack, closing
from http.client import HTTPConnection, HTTPException

from tests.support.rig import TABLESIDE, Rig
from tests.support.waiting import free_port, is_listening, wait_for
from tests.support.wallet import SECRET, START, Bank, Front, due_by_the_ledger
from tests.support.web import fetch
from tests.terminal.running import Loop


class Casino:
    def __init__(self, folder, players, **settings):
        self.folder, self.port, self.process = folder, free_port(), None
        self.url, self.books = f"http://127.0.0.1:{self.port}", folder / "books.db"
        self._stack = ExitStack()
        self.bank = Bank(players)
        self.front = Front(self.bank)
        self.loop = self._stack.enter_context(closing(Loop()))
        self.wallet = self.loop.serve(self.front.app)
        self.table = self._stack.enter_context(closing(Rig(folder)))
        self.table.start(**{"display": {"currency": "€", "currency_code": "EUR"}} | settings)

    def start(self, *flags):
        command = [
            *(*TABLESIDE, "terminal", "--name", "web", "--port", str(self.table.broker.port)),
            *("--wallet", self.wallet, "--books", self.books, "--page-port", str(self.port)),
            *flags,
        ]
        with (self.folder / "terminal.log").open("a") as log:
            env = os.environ | {"TABLESIDE_WALLET_SECRET": SECRET}
            self.process = subprocess.Popen(command, stderr=log, env=env)

        def ready():
            assert self.process.poll() is None, self.log
            return is_listening(self.port) and self.metric('table_online{table="t1"}')

        wait_for(ready, "the terminal to hear the table", 60)
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    @property
    def log(self):
        return (self.folder / "terminal.log").read_text()

    def metric(self, name):
        lines = fetch(f"{self.url}/metrics")[1].decode().splitlines()
        return sum(
            float(it.split()[-1]) for it in lines if it.startswith(f"tableside_terminal_{name}")
        )

    def open_coup(self):
        state = self.table.listener.wait_state(lambda state: state["phase"] == "betting")
        return {"table": "t1", "shoe": state["shoe"], "coup": state["coup"]}

    def deal(self, cards):
        """And wait for the result."""
        results = len(self.table.listener.events("result"))
        self.table.deal(cards)
        coup = self.table.listener.wait_events("result", results + 1)[-1]["coup"]
        self.table.listener.wait_state(
            lambda state: state["last"] and state["last"]["coup"] == coup
        )

    def post(self, token, body):
        """The status and the answer, or `None` if the terminal did not give one."""
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            try:
                headers = {"Authorization": f"Bearer {token}"} if token else {}
                connection.request("POST", "/api/bet", json.dumps(body), headers)
                response = connection.getresponse()
                return response.status, json.load(response)
            except (OSError, HTTPException):
                return None

    def bet(self, player, request_id, bets, place=None):
        body = (place or self.open_coup()) | {"id": request_id, "bets": bets}
        answer = self.post(f"token-{player}", body)
        return answer and answer[1].get("reason", answer[1]["type"])

    def wait_until_conserved(self):
        """A slip's `reference` begins the name of its debit, which tells whose each seat is."""

        def sides():
            lines = self.table.listener.on("ledger")
            debits = {
                name.partition("-")[0]: body for name, (_, body) in list(self.bank.seen.items())
            }
            owners = {
                it["seat"]: debits[it["reference"]]["player"]
                for it in lines
                if it["reference"] in debits
            }
            due = {
                owners[seat]: change for seat, change in due_by_the_ledger(lines).items() if change
            }
            moved = {name: it - START for name, it in self.bank.balances.items() if it != START}
            return due, moved

        def quiet():
            waits = ("credit", "rollback", "answer")
            return not any(self.metric(f'waiting{{awaits="{it}"}}') for it in waits)

        wait_for(lambda: quiet() and sides()[0] == sides()[1], sides, 60)
        assert self.bank.complaints == []

    def close(self):
        if self.process:
            self.kill()
        self._stack.close()
