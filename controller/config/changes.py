"""Which settings can change while the table runs, and what a new file changes."""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path

from pydantic import BaseModel, ValidationError

from controller.config.settings import Settings
from controller.errors import CannotRun

_LIVE_SECTIONS = {"bets", "display"}
_LIVE = {
    "camera.wait_seconds",
    "journal.warn_megabytes",
    "table.betting_seconds",
    "table.confirm_results",
    "table.early_card",
    "table.result_seconds",
}
_FIXED = {"display.host", "display.port"}


def is_live(key: str) -> bool:
    return key in _LIVE or (key.partition(".")[0] in _LIVE_SECTIONS and key not in _FIXED)


def fingerprints(settings: Settings) -> dict[str, str]:
    """A hash of each setting's value, secrets included."""
    return {
        f"{name}.{key}": hashlib.sha256(_text(value).encode()).hexdigest()
        for name, section in settings
        for key, value in section
    }


def _text(value: object) -> str:
    def plain(part: object) -> object:
        if isinstance(part, Path):
            return os.path.realpath(part)
        return dict(part) if isinstance(part, BaseModel) else str(part)

    return json.dumps(value, sort_keys=True, default=plain)


def differing(running: Mapping[str, str], settings: Settings) -> list[str]:
    """`running` is the fingerprints of other settings."""
    return [key for key, mark in fingerprints(settings).items() if running.get(key, mark) != mark]


def applied(running: Settings, new: Settings) -> Settings:
    """The new settings, but for those that need a restart."""
    sections = {}
    for name, section in new:
        fixed = {
            key: value for key, value in getattr(running, name) if not is_live(f"{name}.{key}")
        }
        try:
            # The new file may have dropped the staff only because it also changed the host.
            unchanged = all(getattr(section, key) == value for key, value in fixed.items())
            sections[name] = section if unchanged else section.model_validate(dict(section) | fixed)
        except ValidationError as error:
            problem = error.errors()[0]["msg"].removeprefix("Value error, ")
            raise CannotRun(f"these settings need a restart: until then, {problem}") from None
    return running.model_copy(update=sections)
