"""`tableside terminal`."""

import asyncio
import logging
import os
from pathlib import Path
from typing import Annotated

import typer

from controller.config.display import is_loopback
from controller.config.sections import MqttSettings
from controller.errors import CannotRun
from controller.logs import logging_to_stderr
from controller.terminal.money.wallet import SECRET, HttpWallet
from controller.terminal.options import PagePort, with_broker
from controller.web.common.server import HOST
from controller.web.terminal.server import RealMoney, terminal_app
from controller.web.terminal.service import serve


@with_broker
def terminal(
    broker: MqttSettings,
    tables: list[str],
    name: Annotated[
        str | None,
        typer.Option(
            help="The terminal's name in topics. No two terminals may share one.",
            show_default="the user name; or else the books' own, or play",
        ),
    ] = None,
    page_port: PagePort = 8081,
    wallet: Annotated[
        str | None,
        typer.Option(metavar="URL", help=f"The operator's wallet. Calls are signed with {SECRET}."),
    ] = None,
    books: Annotated[
        Path | None, typer.Option(help="With --wallet: the file that records each stake.")
    ] = None,
    players: Annotated[
        int, typer.Option(min=1, max=1000, help="Warn of a table that has no room for this many.")
    ] = 1000,
    keep_days: Annotated[
        int, typer.Option(min=1, max=36_500, help="How long the books keep a finished slip.")
    ] = 90,
    page_host: Annotated[str, typer.Option(help="The address to listen on.")] = HOST,
    page_name: Annotated[
        list[str] | None,
        typer.Option(help="A host name that players reach it by; repeat it for more."),
    ] = None,
    video_delay: Annotated[
        float,
        typer.Option(min=0, max=120, help="Hold cards and results back by this many seconds."),
    ] = 0,
) -> None:
    """Take players' bets: with play money, or from an operator's wallet."""
    if (wallet is None) != (books is None):
        raise CannotRun("real money needs both --wallet URL and --books FILE")
    real = None
    if wallet is not None and books is not None:
        real = RealMoney(HttpWallet(wallet, os.environ.get(SECRET, "")), books, players, keep_days)
    elif not all(map(is_loopback, [page_host, *(page_name or ())])):
        raise CannotRun("play money has no sign-in, so it is served on loopback only")
    app = terminal_app(
        broker,
        name or broker.username or (None if real else "play"),
        tables,
        real=real,
        video_delay_seconds=video_delay,
        names=[each.lower() for each in page_name or ()],
    )
    with logging_to_stderr():
        if real and real.wallet.url.scheme == "http" and not is_loopback(real.wallet.url.host):
            logging.getLogger(__name__).warning("tokens go to the wallet unencrypted: use https")
        asyncio.run(serve(app, page_host, page_port))
