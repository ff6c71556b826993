from pathlib import Path
from typing import Annotated

import typer

from controller.audit import options
from controller.config import load
from controller.journal.picture_copies import beside, copy_pictures
from controller.journal.restoring import restore_backup


def restore(
    config: options.Config,
    backup: Annotated[
        Path | None,
        typer.Argument(
            help="A backup, or a folder of them.", show_default="the newest beside the journal"
        ),
    ] = None,
) -> None:
    """Replace the journal with a backup, and keep the old one. Stop the table first."""
    settings = load(config)
    done = restore_backup(settings.journal.path, settings.table.id, backup)
    lines = [f"restored {done.backup}, which ends at event {done.seq}"]
    if done.kept:
        lines.append(f"the journal that it replaced is kept as {done.kept}")
    if done.seq_reached > done.seq:
        lines.append(f"the table had reached event {done.seq_reached}")
    if settings.studio.database:
        lines.append("when the table starts, it fetches the rest from the studio's database")
    else:
        lines.append("now start the table: it skips some numbers, so that none is used twice")
        lines.append("then run `tableside slips`, for the slips that were left unsettled")
    if done.clock_behind:
        lines.append("this machine's clock is behind the backup; set it before the table starts")
    if done.missing_archives:
        lines.append(f"archived shoes that were not found with it: {done.missing_archives}")
    for line in lines:
        print(options.printable(line))
    copied = copy_pictures(settings.journal.path, beside(done.backup), settings.camera.pictures)
    if copied.pictures:
        print(f"pictures brought back: {copied.pictures:,}")
    if copied.altered:
        print(f"pictures left out, as they do not match their hashes: {len(copied.altered):,}")
