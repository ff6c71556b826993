"""The doctor's questions to a table that is running. Its devices are left alone."""

from collections.abc import Iterator
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from pydantic import BaseModel

from controller.cli.doctor import advice
from controller.cli.doctor.findings import Finding
from controller.cli.running import reachable
from controller.config import Settings
from controller.config.changes import differing, is_live
from controller.daemon.reloading import running

ANSWER_SECONDS = 10
MOST_BYTES = 65_536

_WELL = {
    "ok": "the table says that it works",
    "none": "there is none",
    "standing-by": "this machine follows it",
}


class _Condition(BaseModel):
    status: str
    detail: str = ""
    damaged_frames: int = 0


class _Health(BaseModel):
    id: str
    table: str
    health: dict[str, _Condition]


def check_reloaded(config: Path, settings: Settings) -> Iterator[Finding]:
    known = running(settings.journal.path)
    if known and (keys := differing(known.settings, settings)):
        detail = f"the file differs from what is running, in {', '.join(keys)}"
        mend = f"tableside reload --config {config}"
        if fixed := [key for key in keys if not is_live(key)]:
            mend = f"restart the table between shoes; a reload cannot change {', '.join(fixed)}"
        yield Finding("settings", "warning", detail, mend)


def ask_table(settings: Settings) -> Iterator[Finding]:
    host, port = settings.display.host, settings.display.port
    try:
        with closing(HTTPConnection(reachable(host), port, ANSWER_SECONDS)) as server:
            server.request("GET", "/healthz")
            answer = _Health.model_validate_json(server.getresponse().read(MOST_BYTES))
    except (OSError, HTTPException, ValueError):
        detail = f"it is running, but does not answer on {host}:{port}; its devices are unchecked"
        mend = f"restart it if the settings have changed, or {advice.SEE_THE_LOG}"
        yield Finding("table", "fault", detail, mend)
        return
    if answer.id != settings.table.id:
        detail = f"table {answer.id} answers on {host}:{port}, so this one's devices are unchecked"
        yield Finding("table", "fault", detail, advice.NO_PAGES)
        return
    if answer.table == "ok":
        yield Finding("table", "ok", "it is running, so it was asked about its devices")
    elif answer.table == "standing-by":
        yield Finding("table", "ok", "this machine is its spare, so its devices are unchecked")
    else:
        yield Finding("table", "fault", f"it is {answer.table}", "restart it")
    for device, condition in answer.health.items():
        # The doctor measures the free space, and compares the settings, itself.
        if device not in ("disk", "settings") or condition.status == "failing":
            yield _finding(device, condition, settings)


def _finding(device: str, condition: _Condition, settings: Settings) -> Finding:
    status = condition.status
    if status in _WELL and condition.damaged_frames:
        detail = f"it works, with {condition.damaged_frames:,} damaged frames since the start"
        mend = "a few come at power-up; if the count keeps rising, check the cable and its plugs"
        return Finding(device, "warning", detail, mend)
    if status in _WELL:
        return Finding(device, "ok", _WELL[status])
    if status == "starting":
        return Finding(device, "warning", "it is starting", "run the doctor again in a minute")
    detail = f"{status}: {condition.detail}" if condition.detail else status
    return Finding(device, "fault", detail, _mend(device, condition, settings))


def _mend(device: str, condition: _Condition, settings: Settings) -> str:
    match device, condition.status:
        case "scanner", "undecodable":
            return "stop the table; `tableside init` with a new file finds the protocol and speed"
        case "scanner", _:
            return "check the scanner's cable and scanner.port; stop the table for a fuller check"
        case "camera", status:
            return advice.camera(status, settings.camera.profile)
        case "broker", "denied":
            return f"give the table its topics under tableside/{settings.table.id}/ in the ACL"
        case "broker", "duplicate":
            return "give each table a table.id of its own, then restart this one"
        case "broker", "quota" | "rejected" | "unacknowledged":
            return "read the broker's log, and raise the limit that it names"
        case "bridge", _:
            return advice.NO_BRIDGE
        case "terminals", "flooded":
            return "switch that terminal off, or remove its user from the broker"
        case "terminals", _:
            return "read the broker's log, and check that each terminal has a user of its own"
        case "broker", _:
            return advice.broker_down(condition.detail)
        case "studio", "catching-up":
            return "wait; bets start again when it has caught up"
        case "studio", _:
            return advice.NO_DATABASE
        case "spare", _:
            return "run the doctor on the spare"
        case "disk", _:
            return advice.MAKE_ROOM
    return advice.SEE_THE_LOG
