"""1,000 players bet real money in the last two seconds, and the wallet takes 50 ms over each call.

The baseline is a bare relay to the same wallet and table. It debits the stake and passes the slip
on. It checks no token, keeps no books, serves no page and pays nothing back. The cases take turns,
coup by coup. Players and wallet speak just enough HTTP, to leave the processor to what is measured.
"""

import asyncio
import json
import multiprocessing
import random
import resource
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from datetime import datetime
from pathlib import Path

from aiohttp import web

from controller.journal.reader import open_reader
from controller.terminal import Broker, Terminal
from controller.terminal.money.wallet import HttpWallet, Transfer
from tests.benchmarks.bench_terminals import NEVER, heading, report
from tests.mqtt.floor import Probe
from tests.support.coups import shuffled_coups
from tests.support.waiting import free_port, is_listening, wait_for
from tests.support.wallet import SECRET, START, due_by_the_ledger
from tests.web.terminal.casino import Casino

PLAYERS = int(sys.argv[1]) if sys.argv[1:] else 1000
ROUNDS = 3
WALLET_SECONDS = 0.05
SPARE_SECONDS = 0.25  # the last player leaves the time that an answer is meant to take
STAKE = 1000
SETTINGS = {
    "table": {"betting_seconds": 3, "result_seconds": 0},
    "bets": {"seats": PLAYERS},
    "mqtt": {"requests_per_second": PLAYERS},
}
CASES = {
    "relay": "a bare relay",
    "api": "the terminal",
    "pages": "the terminal, with every page open",
    "new": "the terminal, with every token new to it",
}


class Http(asyncio.Protocol):
    """Either end of a connection. `take` gets each message's head and body."""

    def __init__(self, take):
        self._take, self._rest = take, b""

    def connection_made(self, transport):
        self.transport = transport

    def data_received(self, data):
        self._rest += data
        head, _, body = self._rest.partition(b"\r\n\r\n")
        size = head.partition(b"Content-Length: ")[2].partition(b"\r")[0]
        if size and len(body) == int(size):
            self._rest = b""
            self._take(self, head, body)

    def send(self, head, fields):
        body = json.dumps(fields)
        self.transport.write(f"{head}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())


async def serve_wallet(bank):
    loop = asyncio.get_running_loop()

    def answer(connection, head, body):
        status, fields = bank.call(head.split()[1][1:].decode(), json.loads(body))
        connection.send(f"HTTP/1.1 {status} OK", fields)

    def connection():
        return Http(lambda *call: loop.call_later(WALLET_SECONDS, answer, *call))

    server = await loop.create_server(connection, "127.0.0.1", 0, backlog=PLAYERS)
    return f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"


def bare_relay(wallet_url, broker_port, port):
    wallet, terminal = HttpWallet(wallet_url, SECRET), Terminal(Broker(port=broker_port), "relay")

    async def connected(_):
        async with wallet, terminal:
            yield

    async def relay(request):
        bet, seat = await request.json(), request.headers["Authorization"].rpartition("-")[2]
        name = f"{seat}/{bet['coup']}"
        await wallet.transfer(Transfer("debit", f"relay-{seat}", "EUR", "none", name, STAKE))
        reply = await terminal.bet("t1", bet["shoe"], bet["coup"], bet["bets"], seat=int(seat))
        return web.json_response({"type": reply.type})

    app = web.Application()
    app.cleanup_ctx.append(connected)
    app.router.add_post("/api/bet", relay)
    web.run_app(app, host="127.0.0.1", port=port, print=None, access_log=None, backlog=PLAYERS)


class Player:
    def __init__(self, port, token):
        self._port, self._token, self._lines = port, token, []

    async def _connect(self, protocol):
        loop = asyncio.get_running_loop()
        self._lines.append((await loop.create_connection(protocol, "127.0.0.1", self._port))[0])
        return self._lines[-1]

    async def arrive(self):
        connection = await self._connect(lambda: Http(lambda *it: self._answer.set_result(it[2])))
        self._http = connection.get_protocol()

    async def open_page(self):
        """What it is sent after the first of it is received, and not read."""
        reader = asyncio.StreamReader()
        line = await self._connect(lambda: asyncio.StreamReaderProtocol(reader))
        line.write(
            b"GET /live HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\n"
            b"Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
            b"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"
        )
        await reader.readuntil(b"\r\n\r\n")
        line.write(bytes([0x81, 0x80 | len(self._token), 0, 0, 0, 0]) + self._token.encode())
        await reader.readuntil(b'"setup"')
        line.set_protocol(asyncio.Protocol())

    async def bet(self, coup):
        self._answer = asyncio.Future()
        head = f"POST /api/bet HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {self._token}"
        slip = {"id": "a", "table": "t1", "shoe": 1, "coup": coup, "bets": {"banker": STAKE}}
        self._http.send(head, slip)
        return json.loads(await self._answer)["type"] == "accepted"

    def leave(self):
        for line in self._lines:
            line.close()


async def gather_players(casino, case, port, turn):
    crowd = "relay" if case == "relay" else "web"
    tokens = {f"{turn}-{number}": f"{crowd}-{number}" for number in range(PLAYERS)}
    casino.bank.tokens |= tokens
    players = [Player(port, token) for token in tokens]
    for player in players:
        await player.arrive()
    if case == "pages":
        await asyncio.gather(*(player.open_page() for player in players))
    elif case == "api":  # a bet on a coup that is over makes the token known
        await asyncio.gather(*(player.bet(0) for player in players))
    return players


async def rush(players, state):
    """The time that each slip took to be accepted."""
    closes = datetime.fromisoformat(state["closes_at"]).timestamp() - time.time() + time.monotonic()
    chance = random.Random(state["coup"])

    async def bet(player):
        # Timed from when it was due, so that a late sender hides nothing.
        due = closes - chance.uniform(SPARE_SECONDS, 2)
        await asyncio.sleep(due - time.monotonic())
        return time.monotonic() - due if await player.bet(state["coup"]) else NEVER

    return await asyncio.gather(*map(bet, players))


async def play(casino, relay_port):
    accepted, paid, coups = defaultdict(list), [], shuffled_coups(1, 70)
    for turn, case in enumerate([*CASES] * ROUNDS):
        port = relay_port if case == "relay" else casino.port
        players = await gather_players(casino, case, port, turn)
        # Betting opens when this coup ends, with everyone ready.
        await asyncio.to_thread(casino.deal, next(coups))
        await asyncio.to_thread(casino.open_coup)
        times = await rush(players, casino.table.listener.state)
        accepted[case] += times
        await asyncio.sleep(0.5)
        dealt = time.monotonic()
        await asyncio.to_thread(casino.deal, next(coups))
        if case != "relay":
            while await asyncio.to_thread(casino.metric, "waiting"):
                assert time.monotonic() < dealt + 30, casino.log + casino.table.log
                await asyncio.sleep(0.25)
            paid.append(time.monotonic() - dealt)
        for player in players:
            player.leave()
    return accepted, paid


def check_conserved(casino):
    with open_reader(casino.folder / "table.db") as journal:
        lines = [json.loads(line.body) for line in journal.numbered("ledger", 0, 10**6)]
    due = due_by_the_ledger(line for line in lines if line["terminal"] == "web")
    moved = [casino.bank.balances[f"web-{number}"] - START for number in range(PLAYERS)]
    assert sorted(filter(None, moved)) == sorted(filter(None, due.values()))
    assert casino.bank.complaints == []


def main():
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 16_384), most))
    players = {f"{crowd}-{n}": "EUR" for crowd in ("relay", "web") for n in range(PLAYERS)}
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Casino(Path(folder), players, **SETTINGS)) as casino,
    ):
        casino.wallet = casino.loop.start(serve_wallet(casino.bank)).result()
        casino.table.listener.close()  # it would hear every slip
        casino.table.listener = Probe(port=casino.table.broker.port)
        arguments = (casino.wallet, casino.table.broker.port, port := free_port())
        relay = multiprocessing.get_context("spawn").Process(target=bare_relay, args=arguments)
        relay.start()
        try:
            casino.start()
            wait_for(lambda: is_listening(port), "the relay", 60)
            accepted, paid = casino.loop.start(play(casino, port)).result()
        finally:
            relay.kill()
        check_conserved(casino)
    heading(f"{PLAYERS:,} players: a slip is accepted")
    for case, name in CASES.items():
        report(name, accepted[case], case != "relay" and accepted["relay"])
    print(f"each coup's winnings were all in the wallet within {max(paid):.2f} s of the deal")


if __name__ == "__main__":
    main()
