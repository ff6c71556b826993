import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from calibration.evaluation import reader_for
from calibration.labels import load_photo
from controller.errors import CannotRun


def read(
    images: Annotated[list[str], typer.Argument(metavar="IMAGE...", help="Photos of cards.")],
    profile: Annotated[Path | None, typer.Option(help="A folder with an enrolled deck.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a photo.")] = False,
) -> None:
    """Read the face-up cards in photos, from left to right."""
    reader = reader_for(profile)
    failed = False
    for name in images:
        try:
            findings = reader.read(load_photo(Path(name)))
        except CannotRun as error:
            print(f"error: {error}", file=sys.stderr)
            failed = True
            continue
        cards = [found.card for found in findings if found.card]
        doubts = [f"{found.guesses[0]}?" for found in findings if not found.card]
        if as_json:
            print(json.dumps({"file": name, "cards": cards, "unsure": len(doubts)}), flush=True)
        else:
            unsure = f" (unsure: {' '.join(doubts)})" if doubts else ""
            print(f"{name}: {' '.join(cards) or 'no cards read'}{unsure}", flush=True)
    if failed:
        raise typer.Exit(2)
