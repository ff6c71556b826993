"""The glyphs, pips and pictures that rendered cards are made of, from Debian's fonts and decks."""

import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from calibration.training.lettering import invent_ranks
from controller.devices.camera.reading.index import Picture
from controller.errors import CannotRun
from controller.game.cards import RANKS, SUITS

FONT_FOLDERS = (Path("/usr/share/fonts"), Path("/usr/share/texmf/fonts"))
DECK_FOLDER = Path("/usr/share/aisleriot/cards")
INSTALL = "install the packages listed in docs/card-reading.md"

RANK_FONTS = """
B612-Bold BebasNeue-Regular BerenisADFPro-Bold C059-Bold C059-Roman Cabin-SemiBold Caladea-Bold
Caladea-Regular Carlito-Bold CharisSIL-Bold CharisSIL-Regular cmunbx cmunrb cmunssdc cmuntb
DejaVuSans DejaVuSans-Bold DejaVuSansMono-Bold DejaVuSerif DejaVuSerif-Bold Dosis-SemiBold
FreeMonoBold FreeSerifBold GemunuLibre-SemiBold Go-Mono Jura-Bold Lato-Bold LeagueSpartan-Medium
LiberationSans-Bold LiberationSans-Regular LiberationSerif-Bold LiberationSerif-Regular
LinBiolinum_RB LinLibertine_RB NimbusRoman-Regular NimbusSansNarrow-Bold OldStandard-Bold
OpenSans-CondBold osifont OSP-DIN P052-Bold P052-Roman Play-Regular PTF55F PTF75F PTM55F PTN77F
Quicksand-Bold Roboto-Medium RobotoSlab-Bold RobotoSlab-Regular routed-gothic TribunADFStd-BoldCond
URWBookman-Demi URWBookman-Light URWGothic-Demi Vollkorn-SemiBold BerenisADFPro-Regular cmunrm
FreeSerif Lato-Regular LinLibertine_R NimbusRoman-Bold OldStandard-Regular OpenSans-Regular
texgyretermes-regular TribunADFStd-Cond YanoneKaffeesatz-Regular
"""
PIP_FONTS = "DejaVuSans FreeSerif FreeMono LiberationSans-Regular Symbola_hint cmunrm Go-Regular"
# Decks whose indices are English and stand clear of their pictures, then the others.
INDEX_DECKS = "anglo anglo_modern anglo_poker atlasnye bellot neoclassical paris tigullio"
PICTURE_DECKS = "berlin dondorf guyenne-classic lattmann orell rheinland"
# Ranks of other countries' decks. They are drawn so that the reader learns to refuse them.
FOREIGN_RANKS = "BDRV1"


@dataclass(frozen=True)
class Artwork:
    """Glyphs and pips are ink coverage, cropped to the ink. Pictures are BGR on white."""

    font_ranks: list[dict[str, Picture]]
    deck_ranks: list[dict[str, Picture]]
    pips: dict[str, list[Picture]]
    courts: dict[str, list[Picture]]
    backs_and_jokers: list[Picture]
    letters: list[Picture]


def gather(rng: Generator) -> Artwork:
    art = Artwork([], [], {s: [] for s in SUITS}, {s: [] for s in SUITS}, [], [])
    for font in RANK_FONTS.split():
        art.font_ranks.append({sign: _glyph(font, sign) for sign in RANKS + FOREIGN_RANKS + "0I"})
        art.letters.extend(_glyph(font, sign) for sign in "ABEJKLNOPRYaegs0123456789")
    for font in PIP_FONTS.split():
        pips = [_glyph(font, sign) for sign in "♠♥♦♣"]
        # A font that lacks the suits draws the same box for all four.
        if not np.array_equal(pips[0], pips[1]):
            for suit, pip in zip(SUITS, pips, strict=True):
                art.pips[suit].append(pip)
    for name in f"{INDEX_DECKS} {PICTURE_DECKS}".split():
        rows = _sheet(name)
        art.backs_and_jokers.extend(rows[4][:3])
        for suit, row in zip("CDHS", rows, strict=False):
            art.pips[suit].append(_ink(row[2], (0.3, 0.37, 0.7, 0.63)))
            art.courts[suit].extend(_part(card, (0.17, 0.08, 0.83, 0.92)) for card in row[10:])
        if name in INDEX_DECKS.split():
            art.deck_ranks.append(
                {rank: _corner_rank(card) for rank, card in zip(RANKS, rows[2], strict=True)}
            )
    # Printed decks are repeated so that the invented ones do not swamp them.
    art.deck_ranks.extend(art.deck_ranks * 3)
    for _ in range(40):
        art.deck_ranks.append({rank: cropped(ink) for rank, ink in invent_ranks(rng).items()})
    return art


@cache
def _font(name: str) -> ImageFont.FreeTypeFont:
    for folder in FONT_FOLDERS:
        for path in sorted(folder.rglob(f"{name}.[ot]tf")):
            return ImageFont.truetype(path, 96)
    raise CannotRun(f"the font {name} is missing: {INSTALL}")


def _glyph(font: str, sign: str) -> Picture:
    page = Image.new("L", (200, 200))
    ImageDraw.Draw(page).text((40, 20), sign, fill=255, font=_font(font))
    return cropped(np.asarray(page))


def cropped(ink: Picture) -> Picture:
    x, y, width, height = cv2.boundingRect((ink > 60).astype(np.uint8))
    return ink[y : y + height, x : x + width].copy()


def _sheet(name: str) -> list[list[Picture]]:
    """A deck's five rows of thirteen: clubs, diamonds, hearts, spades, then jokers and back."""
    command = ["rsvg-convert", "-w", "5200", "-b", "white", str(DECK_FOLDER / f"{name}.svgz")]
    try:
        png = subprocess.run(command, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError) as error:
        raise CannotRun(f"cannot draw the deck {name}: {INSTALL}") from error
    sheet = np.asarray(cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR))
    return [np.array_split(row, 13, axis=1) for row in np.array_split(sheet, 5)]


def _part(card: Picture, box: tuple[float, float, float, float]) -> Picture:
    height, width = card.shape[:2]
    left, top, right, bottom = (np.array(box) * (width, height, width, height)).astype(int)
    return card[top:bottom, left:right].copy()


def _marks(card: Picture, box: tuple[float, float, float, float]) -> list[Picture]:
    """Each separate mark that lies wholly within the box, on a page the size of the box."""
    dark = _part(card, box).min(axis=2) < 140
    count, owner = cv2.connectedComponents(dark.astype(np.uint8))
    cut_off = {*owner[0], *owner[-1], *owner[:, 0], *owner[:, -1]}
    marks = [(owner == n).astype(np.uint8) * 255 for n in range(1, count) if n not in cut_off]
    return [mark for mark in marks if np.count_nonzero(mark) > 100]


def _ink(card: Picture, box: tuple[float, float, float, float]) -> Picture:
    return cropped(max(_marks(card, box), key=np.count_nonzero))


def _corner_rank(card: Picture) -> Picture:
    """The topmost mark in the corner, with the other digit if it is half of a ten."""
    # Keeping only the red of a heart parts its rank from the black lines that touch it.
    red = np.where(card[..., 2:].astype(int) - card[..., 1:2] > 70, card, 255)
    marks = [(cv2.boundingRect(mark), mark) for mark in _marks(red, (0, 0, 0.21, 0.22))]
    (_, top, _, height), _ = min(marks, key=lambda mark: mark[0][1])
    level = [mark for (_, y, _, _), mark in marks if y < top + height / 4]
    return cropped(np.max(level, axis=0))
