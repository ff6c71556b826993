"""The changes of release and of settings. Each start and each reload journals them all."""

import re
from collections.abc import Iterator
from typing import Any

from controller.audit.coups import Selection
from controller.audit.setups import Setup
from controller.journal.trail import Trail
from controller.table.entries import timestamp

_SECRET_KEY = re.compile("pin|password|secret|token")
_SECRET_IN_URL = re.compile(r"(?<=://).*(?=@)|(?<=\?).+")


def settings_changes(trail: Trail, selection: Selection) -> Iterator[dict[str, Any]]:
    """Each time that they differed from the last, with every key's old value and new."""
    before: dict[str, Any] = {}
    setup = Setup()
    for shoe in trail.shoes:
        for at, given, _ in trail.starts(shoe):
            if not (given and given.fields.get("settings")):
                continue
            setup = setup.after(given)
            origin = {name: getattr(setup, name) for name in ("release", "commit", "procedure")}
            after = origin | dict(_flattened("", given.fields["settings"]))
            changes = {
                key: [_masked(key, before.get(key)), _masked(key, after.get(key))]
                for key in before | after
                if before.get(key) != after.get(key)
            }
            before = after
            if changes and selection.spans(at.wall_ms) and selection.shoe in (None, shoe):
                place = {"table": trail.table, "record": given.id, "shoe": shoe, "coup": given.coup}
                yield {**place, "time": timestamp(at.wall_ms), **origin, "changes": changes}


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
