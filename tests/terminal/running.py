"""The asyncio client and pages, run on a thread for tests that are not async."""

import asyncio
import threading

from aiohttp import web
from amqtt.broker import Broker as Amqtt

from controller.terminal import Terminal
from tests.support.waiting import free_port, wait_for


class Loop:
    def __init__(self):
        self._loop, self._undo = asyncio.new_event_loop(), []
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def start(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop)

    def serve(self, app):
        """Gives its address."""
        runner, port = web.AppRunner(app), free_port()
        self.start(runner.setup()).result(30)
        self._undo.append(runner.cleanup)
        self.start(web.TCPSite(runner, "127.0.0.1", port).start()).result(30)
        return f"http://127.0.0.1:{port}"

    def amqtt(self):
        """Gives its port."""
        port = free_port()
        config = {
            "listeners": {"default": {"type": "tcp", "bind": f"127.0.0.1:{port}"}},
            "plugins": {"amqtt.plugins.authentication.AnonymousAuthPlugin": {}},
        }

        async def start():
            broker = Amqtt(config)
            await broker.start()
            self._undo.append(broker.shutdown)

        self.start(start()).result(30)
        return port

    def close(self):
        while self._undo:
            self.start(self._undo.pop()()).result(30)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()


class Running(Loop):
    """A `Terminal`, with all its updates kept."""

    def __init__(self, *arguments, **options):
        super().__init__()
        self.terminal, self._updates = Terminal(*arguments, **options), []
        self.start(self.terminal.__aenter__()).result(30)
        self._reading = self.start(self._read())
        self._undo.append(self._leave)

    async def _read(self):
        while True:
            updates, self.bookmarks = await self.terminal.receive()
            self._updates += updates

    async def _leave(self):
        self._reading.cancel()
        await self.terminal.__aexit__()

    def heard(self, kind):
        return [update for update in list(self._updates) if isinstance(update, kind)]

    def wait(self, kind, condition=lambda _: True):
        """Gives all of that kind, once one of them meets the condition."""
        wait_for(lambda: any(map(condition, self.heard(kind))), lambda: self._updates[-5:])
        return self.heard(kind)

    def begin_bet(self, coup, bets, table="t1", shoe=1):
        wait_for(lambda: table in self.terminal.states)
        return self.start(self.terminal.bet(table, shoe, coup, bets))

    def bet(self, *arguments, **options):
        return self.begin_bet(*arguments, **options).result(30)
