from pathlib import Path
from typing import Annotated

import typer

from controller.audit import options
from controller.config import load
from controller.journal.backups import back_up
from controller.journal.picture_copies import Copied, beside, copy_pictures
from controller.journal.records import to_json


def backup(
    config: options.Config,
    destination: Annotated[
        Path | None,
        typer.Argument(
            help="A folder, or a file such as copy.db.", show_default="backups, beside the journal"
        ),
    ] = None,
    keep: Annotated[
        int | None,
        typer.Option(
            min=1, help="Keep this many backups, and delete older ones.", show_default="all"
        ),
    ] = None,
    pictures: Annotated[
        bool, typer.Option("--pictures", help="Copy the camera's pictures too.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Copy the journal and its archives, and check the copy. Safe while dealing."""
    settings = load(config)
    made = back_up(settings.journal.path, settings.table.id, destination, keep)
    copied = Copied(0, [])
    if pictures and not made.problem:
        copied = copy_pictures(made.file, settings.camera.pictures, beside(made.file))
        options.say(f"new pictures copied: {copied.pictures:,}")
    if as_json:
        names = {"file": str(made.file), "pruned": [str(old) for old in made.pruned]}
        print(
            to_json(
                {
                    "ok": not (made.problem or copied.altered),
                    **made._asdict(),
                    **names,
                    **copied._asdict(),
                }
            )
        )
    elif not made.problem:
        print(options.printable(made.file))
    if made.pruned:
        options.say(f"older backups pruned: {len(made.pruned)}")
    if made.missing_archives:
        options.say(f"note: archived shoes that are not here to copy: {made.missing_archives}")
    if copied.altered:
        options.say(
            f"pictures left out, as they do not match their hashes: {len(copied.altered):,}. "
            f"The first is {copied.altered[0]}; run `tableside verify`"
        )
        raise typer.Exit(1)
    if made.problem:
        options.say(f"the backup FAILS: {made.problem}")
        options.say(
            f"the copy is kept as {made.file}, and no backup was deleted; run `tableside verify`"
        )
        raise typer.Exit(1)
