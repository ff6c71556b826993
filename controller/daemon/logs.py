"""The daemon's log. It tells only of public events, so no hidden card can reach it."""

import logging
from collections.abc import Mapping, Sequence

from controller.daemon.commits import Done
from controller.daemon.health import Condition, Device
from controller.table import as_message
from controller.words.events import describe

log = logging.getLogger("tableside")

_LEVELS = {
    "shoe-started": logging.INFO,
    "shoe-ended": logging.INFO,
    "result": logging.INFO,
    "void": logging.WARNING,
    "correction": logging.WARNING,
    "irregularity": logging.WARNING,
}


def log_events(done: Sequence[Done]) -> None:
    for outcome in done:
        for entry in outcome.entries:
            if entry.fact.kind == "event" and entry.fact.type in _LEVELS:
                log.log(_LEVELS[entry.fact.type], describe(as_message(entry)))


def log_health(before: Mapping[Device, Condition], after: Mapping[Device, Condition]) -> None:
    for device, (status, detail) in after.items():
        if (status, detail) != before.get(device) and status not in ("none", "starting"):
            level = logging.INFO if status in ("ok", "standing-by") else logging.WARNING
            log.log(level, "%s %s%s", device, status, f": {detail}" if detail else "")
