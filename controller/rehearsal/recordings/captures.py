"""A scanner's bytes: raw, in hex, or with their timing as `tableside record` writes them."""

import json
import re
import reprlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import BinaryIO, NamedTuple

from controller.rehearsal.recordings.items import Item, LinkChange, Unfit, Wire
from controller.rehearsal.recordings.results import parse_json
from firmware_protocol import PROTOCOLS

FORMAT = "tableside-capture"
VERSION = 1
MOST_SECONDS = 1e9


class Header(NamedTuple):
    protocol: str
    started_ms: int


def read_bin(file: BinaryIO) -> Iterator[Item]:
    while data := file.read(4096):
        yield Wire(None, data)


def read_hex(lines: Iterable[str]) -> Iterator[Item]:
    for number, line in enumerate(lines, 1):
        digits = re.sub(r"(?i)\b0x|\\x|[\s,;:\"\ufeff]", " ", line.partition("#")[0])
        try:
            data = bytes.fromhex(digits)
        except ValueError:
            cause = f"{reprlib.repr(line.strip())} is not pairs of hex digits"
            raise Unfit(f"line {number}", cause) from None
        if data:
            yield Wire(f"line {number}", data)


def header_line(protocol: str, baud: int, started: datetime) -> str:
    time = started.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    return _line(format=FORMAT, v=VERSION, protocol=protocol, baud=baud, started=time)


def bytes_line(seconds: float, data: bytes) -> str:
    return _line(t=round(seconds, 4), hex=data.hex(" "))


def link_line(seconds: float, up: bool) -> str:
    return _line(t=round(seconds, 4), link=up)


def _line(**fields: object) -> str:
    return json.dumps(fields) + "\n"


def read_header(line: str) -> Header:
    match parse_json(line.rstrip(), 1):
        case {"v": int(version)} if version > VERSION:
            raise Unfit("line 1", f"this capture has version {version}, from a later tableside")
        case {"protocol": str(protocol), "started": str(started)} if protocol in PROTOCOLS:
            with suppress(ValueError):
                if (time := datetime.fromisoformat(started)).year in range(1970, 9000):
                    return Header(protocol, round(time.timestamp() * 1000))
    raise Unfit("line 1", f'expected a time, "started", and a "protocol": {", ".join(PROTOCOLS)}')


def read_timed(lines: Iterable[str]) -> Iterator[Item]:
    """The lines after the header. A last line that a power cut tore is dropped."""
    for number, line in enumerate(lines, 2):
        if not line.strip() or not line.endswith(("\n", "}")):
            continue
        place = f"line {number}"
        match parse_json(line.rstrip(), number):
            case {"t": int(t) | float(t), "link": bool(up)} if 0 <= t < MOST_SECONDS:
                yield LinkChange(place, up, t)
            case {"t": int(t) | float(t), "hex": str(digits)} if 0 <= t < MOST_SECONDS:
                try:
                    yield Wire(place, bytes.fromhex(digits), t)
                except ValueError:
                    raise Unfit(place, '"hex" is not pairs of hex digits') from None
            case _:
                raise Unfit(place, 'expected "t", in seconds, with "hex" or "link"')
