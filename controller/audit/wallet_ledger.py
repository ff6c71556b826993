"""Reading the wallet's copy of a table's ledger: the messages that it received, as JSON."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from controller.errors import CannotRun
from controller.journal.records import build
from controller.mqtt.requests import Count
from controller.table.facts import Settlement, SlipAccepted

MOST_LINE = 64 << 20  # so a file that is one JSON array is limited, and JSON Lines is not

_FACTS: dict[str, type] = {"slip": SlipAccepted, "settlement": Settlement}


class _Head(BaseModel):
    model_config = ConfigDict(strict=True)

    line: Count
    shoe: Count
    coup: Count
    type: str
    table: str | None = None
    round: str | None = None


def ledger_lines(path: Path, table: str) -> Iterator[dict[str, Any]]:
    """Other tables' lines are left out."""
    own = others = 0
    for place, line in _objects(path):
        try:
            head = _Head.model_validate(line)
            build(_FACTS[head.type], line)
        except (ValidationError, KeyError) as error:
            raise CannotRun(
                f"{path}, line {place}: this is not a slip or a settlement{_why(error)}"
            ) from None
        if head.table in (None, table):
            own += 1
            yield line
        else:
            others += 1
    if others and not own:
        raise CannotRun(f"{path} has no line of table {table}, only other tables'")


def _why(error: Exception) -> str:
    if isinstance(error, ValidationError) and (first := error.errors()[0])["loc"]:
        return f" (`{first['loc'][0]}`: {first['msg'].lower()})"
    return ""


def _objects(path: Path) -> Iterator[tuple[int, Any]]:
    """A line of the file is a message, an array of them, or a page of the answer to a `sync`."""
    place = 0
    try:
        with path.open(encoding="utf-8-sig") as file:
            while text := file.readline(MOST_LINE):
                place += 1
                if text.strip() in ("[", "[{"):
                    text += file.read(MOST_LINE)
                value = json.loads(text) if text.strip() else []
                if isinstance(value, dict):
                    value = value.get("lines", [value])
                yield from ((place, line) for line in (value if type(value) is list else [value]))
    except OSError as error:
        raise CannotRun(f"cannot read {path}: {error.strerror}") from error
    except UnicodeError:
        raise CannotRun(f"{path} is not UTF-8 text; save it as UTF-8") from None
    except (ValueError, RecursionError):
        raise CannotRun(
            f"{path}, line {place}: this is not JSON. Give one message a line, as it was published"
        ) from None
