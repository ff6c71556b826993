import re
from pathlib import Path
from typing import Annotated

import typer

from controller.audit import options
from controller.audit.verification import verify_journal
from controller.config import load
from controller.errors import CannotRun
from controller.journal.records import to_json


def verify(
    config: options.Config,
    events: Annotated[
        list[Path] | None, typer.Option(help="Events kept elsewhere, one a line, to compare.")
    ] = None,
    head: Annotated[
        list[str] | None, typer.Option(help="A head kept elsewhere, such as shoe-ended's `chain`.")
    ] = None,
    archives: Annotated[bool, typer.Option(help="Check archived shoes too.")] = True,
    pictures: Annotated[bool, typer.Option(help="Check the camera's pictures too.")] = True,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Check the journal's hash chain, and run its inputs through the table again."""
    settings, heads = load(config), [given.strip().lower() for given in head or ()]
    for given in heads:
        if not re.fullmatch("[0-9a-f]{64}", given):
            raise CannotRun(f"--head {given!r} is not a chain head, which has 64 hex digits")
    path = settings.journal.path
    with options.progress_bar("Verifying") as progress:
        found = verify_journal(
            path,
            settings.table.id,
            heads=heads,
            events=events or (),
            archives=archives,
            pictures=settings.camera.pictures if pictures else None,
            progress=progress,
        )
    counts = f"{found.records:,} records, {found.shoes:,} shoes, {found.coups:,} coups"
    lines = [f"note: {note}" for note in found.notes]
    if as_json:
        lines = [to_json({"ok": found.problem is None, **vars(found)})]
    elif found.problem:
        lines += [f"{path} FAILS: {found.problem}", f"checked before that: {counts}"]
    else:
        lines.append(f"{path} is sound: {counts}, to seq {found.seq}")
        lines.append(f"{found.audited:,} shoes were audited, and {found.rerun:,} of them rerun")
        if events or heads:
            lines.append(f"it agrees with {found.kept_events:,} kept events and {len(heads)} heads")
        if found.head:
            lines.append(f"head: {found.head}")
    for line in lines:
        print(options.printable(line))
    raise typer.Exit(1 if found.problem else 0)
