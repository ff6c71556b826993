"""The camera's pictures, against the hashes that the journal has of them."""

import hashlib
from pathlib import Path
from typing import Literal

# `unchecked`: the journal has no hash of it. `gone`: aged out, or missing.
Condition = Literal["sound", "unchecked", "altered", "gone"]

MOST_BYTES = 50 << 20


def read_picture(folder: Path, name: str, sha256: str | None) -> tuple[Condition, bytes]:
    path = folder / Path(name).name
    try:
        if not path.is_file():
            return "gone", b""
        with path.open("rb") as file:
            picture = file.read(MOST_BYTES)
    except OSError:
        return "gone", b""
    if sha256 is None:
        return "unchecked", picture
    return "sound" if hashlib.sha256(picture).hexdigest() == sha256 else "altered", picture


class PictureCheck:
    """The oldest pictures go first. So one that is gone has aged out, unless an older one stays."""

    def __init__(self, folder: Path) -> None:
        self.counts = dict.fromkeys(("sound", "unchecked", "aged_out", "missing", "altered"), 0)
        self._folder, self._last, self._any_kept = folder, "", False

    def take(self, name: str, sha256: str | None) -> str | None:
        """Gives the count that it goes to, unless it is the last picture again."""
        if name == self._last:
            return None
        found: str = read_picture(self._folder, name, sha256)[0]
        if found == "gone":
            found = "missing" if self._any_kept else "aged_out"
        self._last, self._any_kept = name, found != "aged_out"
        self.counts[found] += 1
        return found
