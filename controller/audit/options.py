"""What the audit commands share: their options, and how they speak."""

import math
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Annotated

import typer

from controller.audit.coups import Selection
from controller.audit.days import DAY, Days
from controller.errors import CannotRun

Config = Annotated[Path, typer.Option(help="The table's settings file.")]
Configs = Annotated[
    list[Path] | None, typer.Option(help="A table's settings file. Repeat it for more tables.")
]
Studio = Annotated[
    str | None, typer.Option(metavar="URL", help="A studio's database, in place of --config.")
]
Tables = Annotated[list[str] | None, typer.Option(help="Only this table. Repeat it for more.")]
Shoe = Annotated[int | None, typer.Option(min=1, help="Only this shoe.")]
Coup = Annotated[
    int | None, typer.Option(min=1, help="This coup in full: of --shoe, or of the latest shoe.")
]
Round = Annotated[
    str | None, typer.Option("--round", metavar="ID", help="The coup with this round id, in full.")
]
Since = Annotated[
    str | None, typer.Option(help="From this time: 2026-03-01, 2026-03-01T18:00, or 8h (ago).")
]
Until = Annotated[str | None, typer.Option(help="Before this time, or to the end of this day.")]
Day = Annotated[
    str | None, typer.Option(help="Only this day of play: 2026-03-01, today or yesterday.")
]
TimeZone = Annotated[
    str | None, typer.Option(help="Such as Asia/Manila.", show_default="the studio's, or UTC")
]
ClosingHour = Annotated[
    str | None,
    typer.Option(help="When a day ends, such as 06:00.", show_default="the studio's, or 00:00"),
]
Dealer = Annotated[str | None, typer.Option(help="Only this dealer's coups.")]
PictureFolder = Annotated[
    Path | None,
    typer.Option(
        exists=True,
        file_okay=False,
        help="Where the camera's pictures are.",
        show_default="camera.pictures",
    ),
]

_SECONDS_IN = {"m": 60, "h": 3600, "d": 86400}


def selection(
    days: Days,
    shoe: int | None = None,
    since: str | None = None,
    until: str | None = None,
    day: str | None = None,
    dealer: str | None = None,
) -> Selection:
    if day and (since or until):
        raise CannotRun("give either --day, or --since and --until")
    if day:
        since = until = str(_day(day, days))
    since_ms = _moment("--since", since, days, timedelta()) if since else -math.inf
    until_ms = _moment("--until", until, days, DAY) if until else math.inf
    if since_ms >= until_ms:
        raise CannotRun(f"--since {since} is not before --until {until}")
    return Selection(shoe, since_ms, until_ms, dealer)


def _day(text: str, days: Days) -> date:
    today = days.day_of(round(time.time() * 1000))
    written = text.strip().lower()
    try:
        return {"today": today, "yesterday": today - DAY}.get(written) or date.fromisoformat(
            written
        )
    except ValueError:
        raise CannotRun(
            f"--day {text!r} is not a date; write 2026-03-01, today or yesterday"
        ) from None


def _moment(option: str, text: str, days: Days, into_the_day: timedelta) -> float:
    written = text.strip().upper()
    if ago := re.fullmatch(r"(\d{1,9}) ?([mhd])", written.lower()):
        return (time.time() - int(ago[1]) * _SECONDS_IN[ago[2]]) * 1000
    try:
        try:
            return days.opening_ms(date.fromisoformat(written) + into_the_day)
        except ValueError:
            moment = datetime.fromisoformat(written)
        return round(moment.replace(tzinfo=moment.tzinfo or days.zone).timestamp() * 1000)
    except (ValueError, OverflowError):
        raise CannotRun(
            f"{option} {text!r} is not a time; write 2026-03-01, 2026-03-01T18:00, "
            "2026-03-01T18:00+08:00 or 8h"
        ) from None


def printable(text: object) -> str:
    """Other people's text must not move a cursor or start a line."""
    line = str(text)
    return line if line.isprintable() else "".join(c if c.isprintable() else "?" for c in line)


def say(text: str) -> None:
    print(printable(text), file=sys.stderr)


def warn_of_password(url: str) -> None:
    from controller.studio.connecting import parameters  # its driver is optional

    if "password" in parameters(url):
        say("other users can see a password on a command line; use ~/.pgpass or PGPASSWORD")


@contextmanager
def progress_bar(title: str, *, printing: bool = False) -> Iterator[Callable[[float], None]]:
    """Gives a function to call with the share that is done. It keeps clear of what is printed."""
    if not sys.stderr.isatty() or (printing and sys.stdout.isatty()):
        yield lambda share: None
        return
    from rich.console import Console  # slow to load
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(title, total=1)
        yield lambda share: bar.update(task, completed=share)
