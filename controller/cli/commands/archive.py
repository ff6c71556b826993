from typing import Annotated

import typer

from controller.audit import options
from controller.config import load
from controller.journal.archives import BadArchive, file_name, folder_of
from controller.journal.archiving import archive_shoes
from controller.journal.records import to_json


def archive(
    config: options.Config,
    keep: Annotated[int, typer.Option(min=2, help="The latest shoes to leave in place.")] = 200,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a shoe.")] = False,
) -> None:
    """Move old shoes out of the journal, into compressed files."""
    path = load(config).journal.path
    folder = folder_of(path)
    try:
        with options.progress_bar("Archiving") as progress:
            packed, moved, unsent = archive_shoes(path, keep, progress)
    except BadArchive as error:
        options.say(f"nothing was moved: {error}; run `tableside verify`")
        raise typer.Exit(1) from None
    if as_json:
        for shoe in packed:
            print(
                to_json({"shoe": shoe.shoe, "file": str(folder / file_name(shoe)), "moved": moved})
            )
    elif packed:
        shoes = f"shoes {packed[0].shoe} to {packed[-1].shoe}"
        print(options.printable(f"{'moved' if moved else 'copied'} {shoes} to {folder}"))
    elif not unsent:
        print(f"nothing to archive: the latest {keep} shoes stay, as does any still in play")
    if packed and not moved:
        options.say(
            "the table is running, so they stay in the journal too; stop it, and run this again"
        )
    if unsent:
        options.say(f"old shoes that stay until the broker has acknowledged them: {unsent}")
