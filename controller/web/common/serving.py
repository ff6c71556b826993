"""Serving a command's pages to this machine alone, until it is told to stop."""

import asyncio
import signal
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web

from controller.errors import CannotRun

HOST = "127.0.0.1"


def stop_signal(*others: signal.Signals) -> asyncio.Event:
    """Set by Ctrl-C, SIGTERM or any of the `others`."""
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM, *others):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    return stop


@asynccontextmanager
async def serving(
    app: web.Application, port: int, *, advice: str, shutdown_seconds: float
) -> AsyncIterator[str]:
    """Gives the pages' address. `advice` is what to do if the port cannot be had."""
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=shutdown_seconds)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, HOST, port).start()
        except OSError as error:
            raise CannotRun(f"cannot serve on port {port}: {error.strerror}; {advice}") from error
        yield f"http://{HOST}:{runner.addresses[0][1]}/"
    finally:
        await runner.cleanup()
