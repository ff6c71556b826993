"""The real cashier, books, client and table, on a simulated clock, network and wallet."""

import asyncio
import itertools
import json
import random
import selectors
import sqlite3
import time
from contextlib import ExitStack
from unittest.mock import patch

from controller.config import parse
from controller.daemon.engine import Engine
from controller.journal.lease import Pulse
from controller.journal.writer import Journal
from controller.mqtt.admission import Gate, Sync
from controller.mqtt.arrivals import Acknowledged, Connected, Reply
from controller.mqtt.replies import catch_up
from controller.table.inputs import Action, Correct, LinkChanged, Moment, Scanned
from controller.terminal import Broker, Linked, Terminal
from controller.terminal.link import Heard
from controller.terminal.money.books import Books, Place
from controller.terminal.money.cashier import Cashier, Wish
from controller.terminal.money.outstanding import outstanding
from controller.terminal.money.storage import writing
from controller.terminal.money.wallet import CALL_SECONDS, Account, NoAnswer
from tests.support.coups import shoe_messages
from tests.support.wallet import START, Bank, due_by_the_ledger

PLAYERS = ("ann", "bo", "cy")
SETTINGS = {
    "table": {"id": "t1", "betting_seconds": 0, "result_seconds": 0, "burn": "none"},
    "scanner": {"port": "none"},
    "bets": {"seats": 2},  # so that one player is sometimes refused after the debit
}
# What may become of a call to the wallet: seconds until it is applied, and until it is answered.
WALLETS = {
    "sound": [(0.01, 0.02)],
    "slow": [(0.01, 0.02), (0.3, 2), (2, 3), (0.1, 9), (9, 9)],
    "down": [(None, None)],
    "lossy": [(0.01, 0.02), (0.01, None), (None, None), (3, None)],
}
# What may become of a message: the delay of each copy.
NETWORKS = {"sound": [[0.001]], "lossy": [[0.001], [0.001], [], [0.001, 3], [1.5]], "cut": [[]]}


class _Hurrying(selectors.SelectSelector):
    seconds = 0.0

    def select(self, timeout=None):
        self.seconds += timeout
        return []


class SimulatedLoop(asyncio.SelectorEventLoop):
    def __init__(self):
        self.clock = _Hurrying()
        super().__init__(self.clock)

    def time(self):
        return self.clock.seconds


class Table:
    def __init__(self, world):
        self.world, self.sent, self.journal, self.journals = world, 0, None, 0
        self.retained, self.published = {}, []

    @property
    def now(self):
        ms = round(1000 * self.world.loop.time())
        return Moment(1_800_000_000_000 + ms, ms)

    def new_journal(self):
        self.close()
        self.journals += 1
        self.journal = Journal.open(self.world.folder / f"table-{self.journals}.db")
        self.journal.db.execute("PRAGMA synchronous = OFF")
        self.start()

    def start(self, pulse=None):
        """As after a restart, or as a spare does on its copy of the journal."""
        settings = parse(SETTINGS, self.world.folder)
        self.publish("status", "offline", retain=True)
        self.engine = Engine(self.journal, settings.rules(), None, "", "boot")
        self.engine.boot(self.now, pulse or Pulse(), settings.model_dump(mode="json"))
        self.put(LinkChanged(up=True), Connected(self, None))

    def restart(self):
        self.start(self.engine.pulse(self.now))

    def copy(self):
        saved = sqlite3.connect(":memory:")
        self.journal.db.backup(saved)
        return saved

    def fall_back_to(self, saved):
        pulse = self.engine.pulse(self.now)
        saved.backup(self.journal.db)
        self.journal.close()
        self.journal = Journal.open(self.world.folder / f"table-{self.journals}.db")
        self.start(pulse)

    def publish(self, topic, payload, *, retain=False):
        self.sent += 1
        if retain:
            self.retained[topic] = payload
        if topic == "ledger":
            self.published.append(json.loads(payload))
            self.world.check_paid_for(self.published[-1])
        elif (process := self.world.process) and not topic.endswith(self.world.unheard):
            heard = Heard("t1", topic, payload.encode(), False)
            # A retained message is never lost for good, nor overtaken.
            for delay in [0] if retain else self.world.rng.choice(NETWORKS[self.world.network]):
                self.world.later(delay, process.hear, heard)
        return self.sent

    def put(self, *arrivals):
        while arrivals:
            before = self.sent
            self.engine.handle([(arrival, self.now) for arrival in arrivals])
            self.engine.show()
            arrivals = [Acknowledged(number) for number in range(before + 1, self.sent + 1)]

    def take(self, payload):
        request = Gate(100).admit("web", payload.encode(), 0)
        if isinstance(request, Sync):
            page = catch_up(self.journal, *request, self.journal.last_id, 1 << 20)
            request = Reply("web", page)
        self.put(request)

    @property
    def place(self):
        return Place("t1", self.engine.view["shoe"], self.engine.view["coup"])

    def act(self, name):
        self.put(Action(name, by="a supervisor", supervisor=True))

    def deal(self, cards):
        self.put(*map(Scanned, shoe_messages(cards)))

    def correct(self, place, player=(), banker=()):
        self.put(Correct(*place[1:], "a test", tuple(player), tuple(banker), "a supervisor"))

    def ledger(self):
        return [json.loads(line.body) for line in self.journal.numbered("ledger", 0, 10**6)]

    def close(self):
        if self.journal:
            self.journal.close()


class Process:
    """One run of the terminal. It is its own link to the broker, and its own line to the wallet."""

    def __init__(self, world):
        self.world, self.dead, self.fuse, self.asking = world, False, None, []
        self._stack = ExitStack()
        storage = self._stack.enter_context(writing(world.folder / "books.db"))
        storage.db.execute("PRAGMA synchronous = OFF")
        self._commit, storage.commit = storage.commit, self.commit
        self.books = Books(storage, lambda: world.epoch + world.loop.time())
        terminal = Terminal(Broker(), "web", ["t1"], self.books.bookmarks(), own_books=True)
        self.cashier = Cashier(self.books, self, terminal, lambda *_: None)
        self.task = world.loop.create_task(self._run(terminal))

    async def _run(self, terminal):
        with patch("controller.terminal.client.Link", self._connect):
            await terminal.__aenter__()
        try:
            await self.cashier.run(lambda _: None, keep_seconds=10**6)
        finally:
            await terminal.__aexit__()

    def _connect(self, broker, tables, topics, tell):
        self._tell = tell
        self.world.later(0, self.hear, Linked(True))
        for topic, text in self.world.table.retained.items():
            self.world.later(0, self.hear, Heard("t1", topic, text.encode(), True))
        return self

    def hear(self, news):
        if not self.dead and hasattr(self, "_tell"):
            self._tell(news)

    def _survives(self):
        """Each thing that the world could see is a point at which the fuse may blow."""
        if self.fuse is not None:
            self.fuse -= 1
            self.dead = self.dead or self.fuse < 0
        return not self.dead

    def commit(self):
        if self._survives():
            self._commit()
        if not self._survives():
            raise sqlite3.OperationalError("killed")

    def publish(self, table, topic, payload):
        if self._survives():
            for delay in self.world.rng.choice(NETWORKS[self.world.network]):
                self.world.later(delay, self.world.table.take, payload)

    async def close(self):
        pass

    async def transfer(self, transfer):
        world, answers = self.world, []
        applied, answered = world.rng.choice(WALLETS[world.wallet])
        if self._survives() and applied is not None:
            world.later(
                applied, lambda: answers.append(world.bank.call(transfer.kind, transfer.body()))
            )
        await asyncio.sleep(min(CALL_SECONDS, answered or 0.05))
        if not answered or answered > CALL_SECONDS or not self._survives():
            raise NoAnswer("no answer")
        return answers[0][1].get("balance")

    def end(self):
        self.dead = True
        tasks = [self.task, *self.asking]
        for task in tasks:
            task.cancel()
        ends = self.world.loop.run_until_complete(asyncio.gather(*tasks, return_exceptions=True))
        self._stack.close()
        if isinstance(ends[0], ExceptionGroup) and ends[0].split(sqlite3.OperationalError)[1]:
            raise ends[0]


class World:
    def __init__(self, folder, seed=0):
        self.folder, self.rng, self.loop = folder, random.Random(seed), SimulatedLoop()
        self.wallet = self.network = "sound"
        self.unheard = ()  # the ends of topics on which all is lost
        self.epoch = time.time() - 60  # so that a command finds the books a minute old
        self._order = itertools.count()
        self.bank, self.table = Bank(dict.fromkeys(PLAYERS, "EUR")), Table(self)
        self.process, self.errors, self.answers = None, [], {}
        self.loop.set_exception_handler(lambda _, context: self.errors.append(context))
        self.table.new_journal()
        self.process = Process(self)
        books = self.process.books
        self.seats = {
            name: books.seat(Account(player=name, currency="EUR", balance=0)) for name in PLAYERS
        }
        self.wait(0.1)

    def later(self, seconds, work, *arguments):
        """The loop keeps no order among timers that are due together."""
        self.loop.call_later(seconds + next(self._order) * 1e-11, work, *arguments)

    def wait(self, seconds):
        self.loop.run_until_complete(asyncio.sleep(seconds))
        if self.process.dead:
            self.kill()
        assert not self.process.task.done(), self.process.task.exception()
        assert (self.errors, self.bank.complaints) == ([], [])

    def kill(self, meanwhile=lambda: None):
        process, self.process = self.process, None
        process.end()
        meanwhile()
        self.process = Process(self)
        self.loop.run_until_complete(asyncio.sleep(0.001))

    def begin_bet(self, player, request_id, bets, place=None):
        process, wish = (
            self.process,
            Wish(self.seats[player], request_id, place or self.table.place, bets, "EUR"),
        )

        async def ask():
            answer = await process.cashier.bet(wish)
            if not process.dead:
                self.answers.setdefault((wish.seat, wish.place, request_id), []).append(answer)
            return answer

        process.asking.append(self.loop.create_task(ask()))
        return process.asking[-1]

    def bet(self, *arguments):
        return self.loop.run_until_complete(self.begin_bet(*arguments))

    def check_paid_for(self, line):
        """When the table takes a slip, the wallet has already given up its stakes."""
        if line["type"] == "slip" and line["line"] == self.table.engine.state.ledger:
            name, bank = PLAYERS[line["seat"] - 1], self.bank
            taken = -sum(
                change
                for transaction, change in bank.applied.items()
                if (body := bank.seen[transaction][1])["player"] == name
                and body["round"] == line["round"]
            )
            assert taken >= sum(line["bets"].values()), line

    def calm(self):
        """End every fault, and wait for all that was under way."""
        self.wallet = self.network = "sound"
        self.process.fuse = None
        self.wait(10)  # a process that was already dead starts again after this
        self.wait(12)

    @property
    def changes(self):
        return {name: balance - START for name, balance in self.bank.balances.items()}

    def due(self):
        due = due_by_the_ledger(self.table.ledger())
        return {name: due.get(seat, 0) for name, seat in self.seats.items()}

    def outstanding(self):
        return outstanding(self.process.books)

    def close(self):
        self.process.end()
        self.table.close()
        self.loop.close()
