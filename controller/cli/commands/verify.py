import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from controller.audit import options
from controller.audit.layers import Finding
from controller.audit.sources import open_sources, settings_of
from controller.audit.verification import verify_journal
from controller.errors import CannotRun
from controller.journal.records import to_json
from controller.words import counted

_PICTURES = {
    "sound": "match their hashes",
    "unchecked": "have no hash",
    "aged_out": "were deleted for their age",
    "missing": "are missing",
    "altered": "are altered",
}


def verify(
    config: options.Configs = None,
    studio: options.Studio = None,
    table: options.Tables = None,
    day: options.Day = None,
    events: Annotated[
        list[Path] | None, typer.Option(help="A file of saved events, one a line, to compare.")
    ] = None,
    head: Annotated[
        list[str] | None, typer.Option(help="A saved hash, such as a shoe-ended event's `chain`.")
    ] = None,
    archives: Annotated[bool, typer.Option(help="Check archived shoes too.")] = True,
    pictures: Annotated[bool, typer.Option(help="Check the camera's pictures too.")] = True,
    picture_folder: options.PictureFolder = None,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a table.")] = False,
) -> None:
    """Check that a journal is whole, and that each result and payout follows from its cards."""
    heads, events = [given.strip().lower() for given in head or ()], events or []
    for given in heads:
        if not re.fullmatch("[0-9a-f]{64}", given):
            raise CannotRun(f"--head {given!r} is not a hash, which has 64 hex digits")
    tables = settings_of(config, studio, table).values()
    names, span = [each.table.id for each in tables], None
    if studio is not None:
        with open_sources(None, studio, table) as sources:
            names = [trail.table for trail in sources.trails]
            span = options.selection(sources.days, day=day)[1:3] if day else None
    elif day:
        raise CannotRun("--day needs --studio; for a quick check of one table, use --no-archives")
    if (events or heads or picture_folder) and len(names) > 1:
        raise CannotRun("--events, --head and --picture-folder are for one table; add --table")
    with options.progress_bar("Verifying") as progress:
        found = {
            str(each.journal.path): verify_journal(
                each.journal.path,
                each.table.id,
                heads=heads,
                events=events,
                archives=archives,
                pictures=(picture_folder or each.camera.pictures) if pictures else None,
                progress=progress,
            )
            for each in tables
        }
        if studio is not None:
            from controller.audit.studio_verification import verify_tables  # needs the driver

            folder = picture_folder if pictures else None
            checked = verify_tables(studio, names, span, heads, events, folder, progress)
            found = {f"table {finding.table}": finding for finding in checked}
    for name, finding in found.items():
        ok = {"ok": finding.problem is None}
        for line in [to_json(ok | vars(finding))] if as_json else _told(name, finding, len(heads)):
            print(options.printable(line))
    failed = [finding.table for finding in found.values() if finding.problem]
    if len(found) > 1 and not as_json:
        summary = f"tables that FAIL: {', '.join(failed)}" if failed else "every table is sound"
        print(options.printable(summary))
    raise typer.Exit(1 if failed else 0)


def _told(name: str, found: Finding, heads: int) -> Iterator[str]:
    counts = ", ".join(
        map(counted, (found.records, found.shoes, found.coups), ("record", "shoe", "coup"))
    )
    yield from (f"note: {note}" for note in found.notes)
    if found.problem:
        yield f"{name} FAILS: {found.problem}"
        yield f"checked: {counts}"
        return
    yield f"{name} is sound: {counts}, to seq {found.seq}"
    yield f"shoes audited: {found.audited:,}; of those, also rerun: {found.rerun:,}"
    if pictures := [f"{n:,} {_PICTURES[kind]}" for kind, n in (found.pictures or {}).items() if n]:
        yield f"pictures: {', '.join(pictures)}"
    if found.kept_events or heads:
        events = counted(found.kept_events, "saved event")
        yield f"it agrees with {events} and {counted(heads, 'head')}"
    if found.head:
        yield f"head: {found.head}"
