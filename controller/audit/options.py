"""What the audit commands share: their options, and how they speak."""

import math
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Annotated

import typer

from controller.audit.coups import Selection
from controller.errors import CannotRun
from controller.journal.files import belongs_to
from controller.journal.shoes import Trail

Config = Annotated[Path, typer.Option(help="The table's settings file.")]
Shoe = Annotated[int | None, typer.Option(min=1, help="Only this shoe.")]
Since = Annotated[
    str | None,
    typer.Option(help="From this time: 2026-03-01, 2026-03-01T18:00 (UTC), or 8h (ago)."),
]
Until = Annotated[str | None, typer.Option(help="Before this time, or to the end of this date.")]
Dealer = Annotated[str | None, typer.Option(help="Only this dealer's coups.")]

_SECONDS_IN = {"m": 60, "h": 3600, "d": 86400}


def selection(
    shoe: int | None, since: str | None, until: str | None, dealer: str | None
) -> Selection:
    since_ms = _moment("--since", since, timedelta()) if since else -math.inf
    until_ms = _moment("--until", until, timedelta(days=1)) if until else math.inf
    if since_ms >= until_ms:
        raise CannotRun(f"--since {since} is not before --until {until}")
    return Selection(shoe, since_ms, until_ms, dealer)


def _moment(option: str, text: str, into_the_day: timedelta) -> float:
    written = text.strip().upper()
    if ago := re.fullmatch(r"(\d{1,9}) ?([mhd])", written.lower()):
        return (time.time() - int(ago[1]) * _SECONDS_IN[ago[2]]) * 1000
    try:
        try:
            moment = datetime.combine(date.fromisoformat(written), datetime.min.time())
            moment += into_the_day
        except ValueError:
            moment = datetime.fromisoformat(written)
        return round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000)
    except (ValueError, OverflowError):
        raise CannotRun(
            f"{option} {text!r} is not a time; write 2026-03-01, 2026-03-01T18:00 (UTC), "
            "2026-03-01T18:00+08:00 or 8h"
        ) from None


def printable(text: object) -> str:
    """Other people's text must not move a cursor or start a line."""
    line = str(text)
    return line if line.isprintable() else "".join(c if c.isprintable() else "?" for c in line)


def say(text: str) -> None:
    print(printable(text), file=sys.stderr)


def exit_if_flawed(trail: Trail) -> None:
    for flaw in trail.flaws:
        say(f"warning: {flaw}")
    if trail.flaws:
        say("what was given may be incomplete or untrue; run `tableside verify`")
        raise typer.Exit(1)


def check_output(output: Path, journal: Path, config: Path) -> None:
    if belongs_to(output, journal) or output.resolve() == config.resolve():
        raise CannotRun(f"{output} is one of the table's own files; name another")
    if output.is_symlink() or (output.exists() and not output.is_file()):
        raise CannotRun(f"{output} is a folder, link or device; name an ordinary file")


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """Gives a function to call with the share that is done."""
    if not sys.stderr.isatty():
        yield lambda share: None
        return
    from rich.console import Console  # slow to load
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(title, total=1)
        yield lambda share: bar.update(task, completed=share)
