import json
from collections import Counter
from dataclasses import asdict
from fnmatch import fnmatch
from pathlib import Path
from typing import Annotated

import typer

from calibration.evaluation import draw_miss, reader_for, score
from calibration.labels import load_labels, load_photo
from controller.errors import CannotRun


def evaluate(
    labels: Annotated[Path, typer.Argument(help="A labels CSV, or a folder with labels.csv.")],
    profile: Annotated[Path | None, typer.Option(help="A folder with an enrolled deck.")] = None,
    only: Annotated[str, typer.Option(help="Only file names that match, as in 'test_*'.")] = "*",
    misses: Annotated[Path | None, typer.Option(help="A folder for pictures of misses.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a photo.")] = False,
) -> None:
    """Score the reader on labelled photos. Exit 1 if it was sure of a wrong card."""
    photos = [photo for photo in load_labels(labels) if fnmatch(photo.path.name, only)]
    if not photos:
        raise CannotRun(f"no photo in {labels} matches {only}")
    reader = reader_for(profile)
    total: Counter[str] = Counter()
    for number, photo in enumerate(photos, 1):
        image = load_photo(photo.path)
        findings = reader.read(image)
        result = score(findings, photo.cards)
        total.update(cards=len(photo.cards), right=len(result.right), wrong=len(result.wrong))
        if as_json:
            print(json.dumps({"file": str(photo.path), **asdict(result)}), flush=True)
        elif result.wrong or result.missed:
            faults = (("WRONG", result.wrong), ("missed", result.missed))
            said = "; ".join(f"{fault} {' '.join(cards)}" for fault, cards in faults if cards)
            print(f"{photo.path}: {said}", flush=True)
        if misses and (result.wrong or result.missed):
            draw_miss(image, findings, result, misses / f"{number:03}-{photo.path.stem}.jpg")
    if not as_json:
        share = f" ({total['right'] / total['cards']:.1%})" if total["cards"] else ""
        print(f"Read {total['right']} of {total['cards']} cards{share}; {total['wrong']} wrong.")
    if total["wrong"]:
        raise typer.Exit(1)
