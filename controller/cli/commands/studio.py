"""`tableside studio`."""

from typing import Annotated
from urllib.parse import quote

import typer

from controller.audit import options
from controller.audit.days import Days
from controller.config import load
from controller.errors import CannotRun

studio = typer.Typer(
    help="Set up a studio's database.", no_args_is_help=True, rich_markup_mode=None
)

Url = Annotated[
    str,
    typer.Argument(
        metavar="URL",
        help="The database, as its owner: postgresql://ROLE@HOST/DATABASE. "
        "Put the password in ~/.pgpass or PGPASSWORD.",
    ),
]


@studio.command()
def init(url: Url) -> None:
    """Create or upgrade the schema. Safe to repeat, and while tables deal."""
    options.warn_of_password(url)
    from controller.studio.schema import upgrade

    before, after = upgrade(url)
    if before == after:
        print(f"the schema is up to date, at version {after}")
    else:
        print(f"{'upgraded the schema to' if before else 'created the schema, at'} version {after}")


@studio.command()
def add_table(
    url: Url,
    table: Annotated[str, typer.Argument(help="Its table.id.")],
    role: Annotated[
        str | None, typer.Option(help="The role's name.", show_default="the table's")
    ] = None,
) -> None:
    """Make the role that a table and its spare use. It can add only that table's records."""
    address = _add_role(url, role or table, table)
    print(f'[studio]\ndatabase = "{address}"')


@studio.command()
def add_auditor(url: Url, role: Annotated[str, typer.Argument(help="The role's name.")]) -> None:
    """Make a role that reads every table, but no hidden card of a shoe in play."""
    print(_add_role(url, role, None))


@studio.command()
def set_day(
    url: Url, time_zone: options.TimeZone = None, closing_hour: options.ClosingHour = None
) -> None:
    """Set when a day of play ends, for reports. With no option, show it."""
    from controller.studio import reading
    from controller.studio.connecting import connect

    options.warn_of_password(url)
    with connect(url, writing=True) as db:
        zone, closes = reading.day_of_studio(db)
        day = Days(closes=closes).changed(time_zone or zone, closing_hour)
        if time_zone or closing_hour:
            reading.set_day(db, str(day.zone), day.closes)
    print(f"a day closes at {day.closes:%H:%M}, {day.zone}")


@studio.command()
def join(config: options.Config) -> None:
    """Copy a stopped table's whole history into the studio that its settings name."""
    settings = load(config)
    if not settings.studio.database:
        raise CannotRun(f"{config} has no studio.database; see `tableside studio add-table`")
    from controller.studio import joining

    with options.progress_bar("Copying") as progress:
        count = joining.join(settings, progress)
    print(f"the studio has all {count:,} of the table's records")


def _add_role(url: str, role: str, table: str | None) -> str:
    """Gives the URL for that role."""
    options.warn_of_password(url)
    from controller.studio.connecting import url_for
    from controller.studio.schema import add_role

    password = add_role(url, role, table)
    if password:
        options.say(f"made the role {role}. Its password is shown only this once:")
    else:
        options.say(f"the role {role} was there already, and keeps its password")
    return url_for(url, quote(role, safe="") + (f":{password}" if password else ""))
