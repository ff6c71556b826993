"""`tableside wallet`."""

import asyncio
import json
import os
from typing import Annotated

import typer

from controller.terminal.money.conformance import check_wallet
from controller.terminal.money.wallet import SECRET


def wallet(
    url: Annotated[str, typer.Argument(help="The wallet's address.")],
    token: Annotated[
        str,
        typer.Option(
            envvar="TABLESIDE_WALLET_TOKEN",
            help="A test player's token. Other users can see a flag, so prefer the variable.",
        ),
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print an object a check.")] = False,
) -> None:
    """Check an operator's wallet. It moves a test player's money, and puts it back."""

    async def run() -> bool:
        sound = True
        async for check, problem in check_wallet(url, os.environ.get(SECRET, ""), token):
            sound = sound and problem is None
            if as_json:
                typer.echo(json.dumps({"check": check, "ok": not problem, "problem": problem}))
            else:
                typer.echo(f"FAILED  {check}\n        {problem}" if problem else f"ok      {check}")
        return sound

    raise typer.Exit(0 if asyncio.run(run()) else 1)
