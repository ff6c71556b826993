"""The trail of changes to the settings. Each start of the daemon journals them all."""

import re
from collections.abc import Iterator
from typing import Any

from controller.audit.coups import Selection
from controller.journal.shoes import Trail
from controller.table.entries import timestamp

_SECRET_KEY = re.compile("pin|password|secret|token")
_SECRET_IN_URL = re.compile(r"(?<=://).*(?=@)|(?<=\?).+")


def settings_changes(trail: Trail, selection: Selection) -> Iterator[dict[str, Any]]:
    """Each start at which they differed from the last, with every key's old value and new."""
    before: dict[str, Any] = {}
    for shoe in trail.shoes:
        for at, given, _ in trail.steps(shoe):
            if not (given and given.type == "Booted" and given.fields.get("settings")):
                continue
            after = dict(_flattened("", given.fields["settings"]))
            changes = {
                key: [_masked(key, before.get(key)), _masked(key, after.get(key))]
                for key in before | after
                if before.get(key) != after.get(key)
            }
            before = after
            timely = selection.since_ms <= at.wall_ms < selection.until_ms
            if changes and timely and selection.shoe in (None, shoe):
                place = {"record": given.id, "shoe": shoe, "coup": given.coup}
                yield {**place, "time": timestamp(at.wall_ms), "changes": changes}


def _flattened(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        value = dict(enumerate(value, 1))
    if not isinstance(value, dict):
        yield key, value
        return
    for name, inner in value.items():
        yield from _flattened(f"{key}.{name}".removeprefix("."), inner)


def _masked(key: str, value: Any) -> Any:
    if value is not None and _SECRET_KEY.search(key):
        return "..."
    is_url = isinstance(value, str) and "://" in value
    return _SECRET_IN_URL.sub("...", value) if is_url else value
