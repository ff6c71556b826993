from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from calibration.evaluation import score
from calibration.labels import load_labels, load_photo
from controller.devices.camera.reading import Deck, Reader
from controller.game.cards import DECK


def enrol(
    labels: Annotated[Path, typer.Argument(help="A CSV file with the columns file and cards.")],
    profile: Annotated[Path, typer.Option(help="The folder that keeps the deck.")],
) -> None:
    """Learn a deck from labelled photos, adding to what the profile already knows."""
    photos = load_labels(labels)
    reader = Reader(Deck.load(profile))
    count, disputed = 0, False
    for photo in photos:
        image = load_photo(photo.path)
        learnt = reader.enrol(image, photo.cards)
        count += len(learnt)
        if left := " ".join((Counter(photo.cards) - Counter(learnt)).elements()):
            instead = " ".join(score(reader.read(image), photo.cards).wrong)
            advice = f"it shows {instead}, so check the label" if instead else "no clear corner"
            print(f"{photo.path}: did not learn {left}: {advice}.")
            disputed = disputed or bool(instead)
    if count:
        reader.deck.save(profile)
    missing = [card for card in DECK if card not in reader.deck.known]
    print(f"Learnt {count} cards. {profile} knows {len(DECK) - len(missing)} of {len(DECK)}.")
    if missing and reader.deck.known:
        print(f"Not yet enrolled: {' '.join(missing)}")
    if disputed or not count:
        raise typer.Exit(1)
