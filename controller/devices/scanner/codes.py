"""The table from a reader's own codes to cards, as `tableside-calibrate reader` learns it."""

import json
from collections.abc import Mapping
from pathlib import Path

from controller.errors import CannotRun
from firmware_protocol.lines import CUT, is_code
from firmware_protocol.names import CARD_NAMES

VERSION = 1
MOST_BYTES = 1_000_000


def load_codes(path: Path) -> dict[str, str]:
    """Each code with its card, or with `CUT`."""
    try:
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
        if len(content) > MOST_BYTES:
            raise ValueError(f"it is over {MOST_BYTES:,} bytes")
        return _checked(json.loads(content, object_pairs_hook=_without_repeats))
    except OSError as error:
        raise CannotRun(f"cannot read the reader codes {path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise CannotRun(f"{path} is not a table of reader codes: {error}") from None


def save_codes(path: Path, codes: Mapping[str, str]) -> None:
    try:
        path.write_text(json.dumps({"v": VERSION, "codes": codes}, indent=1) + "\n")
    except OSError as error:
        raise CannotRun(f"cannot write {path}: {error.strerror}") from None


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    table: dict[str, object] = {}
    for key, value in pairs:
        if table.setdefault(key, value) != value:
            raise ValueError(f"{key!r} is given twice, with different values")
    return table


def _checked(document: object) -> dict[str, str]:
    match document:
        case {"v": int(version), "codes": dict(codes)} if version == VERSION and codes:
            pass
        case {"v": int(version)} if version > VERSION:
            raise ValueError(f"it has version {version}, from a later tableside")
        case _:
            raise ValueError('expected {"v": 1, "codes": {"CODE": "AS", …}}')
    cards = CARD_NAMES | {CUT: CUT}
    for code, name in codes.items():
        if not is_code(code):
            raise ValueError(f"the code {code!r} is not a line of printable ASCII")
        if str(name).upper() not in cards:
            raise ValueError(f"the code {code!r} stands for {name!r}, which is not a card")
    return {code: cards[name.upper()] for code, name in codes.items()}
