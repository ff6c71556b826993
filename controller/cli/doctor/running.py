"""The doctor's questions to a table that is running. Its devices are left alone."""

from collections.abc import Iterator
from contextlib import closing
from http.client import HTTPConnection, HTTPException

from pydantic import BaseModel

from controller.cli.doctor import advice
from controller.cli.doctor.findings import Finding
from controller.config import Settings

ANSWER_SECONDS = 10
MOST_BYTES = 65_536

_EVERYWHERE = {"0.0.0.0": "127.0.0.1", "::": "::1"}
_WELL = {"ok": "the table says that it works", "none": "there is none"}


class _Condition(BaseModel):
    status: str
    detail: str = ""
    damaged_frames: int = 0


class _Health(BaseModel):
    id: str
    table: str
    health: dict[str, _Condition]


def ask_table(settings: Settings) -> Iterator[Finding]:
    host, port = settings.display.host, settings.display.port
    try:
        with closing(HTTPConnection(_EVERYWHERE.get(host, host), port, ANSWER_SECONDS)) as server:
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
    else:
        yield Finding("table", "fault", f"it is {answer.table}", "restart it")
    for device, condition in answer.health.items():
        # The doctor measures the free space itself.
        if device != "disk" or condition.status == "failing":
            yield _finding(device, condition, settings)


def _finding(device: str, condition: _Condition, settings: Settings) -> Finding:
    status = condition.status
    if status in _WELL and condition.damaged_frames:
        detail = f"it works, with {condition.damaged_frames:,} damaged frames since the start"
        mend = "a few come at power-up; if the count keeps rising, check the lead and its plugs"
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
            return "stop the table; `tableside init` with a new file works out both"
        case "scanner", _:
            return (
                "check the scanner's lead and scanner.port; for more, stop the table and ask again"
            )
        case "camera", status:
            return advice.camera(status, settings.camera.profile)
        case "broker", "denied":
            return f"give the table its topics under tableside/{settings.table.id}/ in the ACL"
        case "broker", _:
            return advice.REFUSED if "refused the" in condition.detail else advice.NO_BROKER
        case "disk", _:
            return advice.MAKE_ROOM
    return advice.SEE_THE_LOG
