"""Pictures of the felt, kept within a budget of bytes. The oldest go first."""

import hashlib
import logging
import re
import secrets
from collections import deque
from dataclasses import replace
from pathlib import Path

import cv2
from cv2.typing import MatLike

from controller.game.felt import Felt

log = logging.getLogger(__name__)

# Numbered, as a Pi's clock can step back. The random part keeps a name in the journal from
# ever meaning another picture, even if the folder is emptied.
_NAME = re.compile(r"(\d{10})-[0-9a-f]{12}\.jpg")
QUALITY = 80


class Evidence:
    def __init__(self, folder: Path, budget_bytes: int) -> None:
        self._folder = folder
        self._budget = budget_bytes
        names = sorted(path.name for path in folder.glob("*.jpg") if _NAME.fullmatch(path.name))
        self._kept = deque((name, (folder / name).stat().st_size) for name in names)
        self._used = sum(size for _, size in self._kept)
        self._number = int(names[-1][:10]) if names else 0
        self._failing = False

    def keep(self, felt: Felt, frame: MatLike) -> Felt:
        """Adds the picture's name and hash, if it can be kept. Dealing goes on either way."""
        jpeg = cv2.imencode(".jpg", frame, [cv2.IMWRITE_JPEG_QUALITY, QUALITY])[1].tobytes()
        if len(jpeg) > self._budget:
            return felt
        self._number += 1
        name = f"{self._number:010}-{secrets.token_hex(6)}.jpg"
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            while self._used + len(jpeg) > self._budget:
                oldest, size = self._kept[0]
                (self._folder / oldest).unlink(missing_ok=True)
                self._kept.popleft()
                self._used -= size
            unfinished = self._folder / "picture.new"
            unfinished.write_bytes(jpeg)
            unfinished.replace(self._folder / name)
        except OSError as error:
            if not self._failing:
                log.error("cannot keep pictures in %s: %s", self._folder, error.strerror)
            self._failing = True
            return felt
        self._failing = False
        self._kept.append((name, len(jpeg)))
        self._used += len(jpeg)
        return replace(felt, picture=name, picture_hash=hashlib.sha256(jpeg).hexdigest())
