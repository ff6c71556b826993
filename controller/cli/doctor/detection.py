"""Working out a scanner's protocol and baud rate from what it sends."""

import os
import re
import termios
import time
from collections.abc import Callable
from typing import NamedTuple

import serial

from controller.cli.doctor.ports import trouble_with
from controller.errors import CannotRun
from firmware_protocol import PROTOCOLS

# Each costs a card. The usual two come round again early, in case noise spoilt their first turn.
RATES = (4800, 9600, 19200, 38400, 115200, 4800, 9600, 57600, 2400, 1200)
QUIET_SECONDS = 0.3  # ends what one card sent
MOST_SECONDS = 3.0  # of one burst, from a line that never falls quiet
MOST_BYTES = 4096

_OWN_CODES = re.compile(rb"(?:\x02?[!-~][ -~]{2,127}[\r\n\t\x03]+)+")


class Scanner(NamedTuple):
    protocol: str
    baud: int
    needs_codes: bool = False


def recognise(data: bytes, baud: int) -> Scanner | None:
    """Bytes heard at the wrong rate can spell a short code, so a line counts only among lines."""
    for name, device in PROTOCOLS.items():
        decoder = device.decoder()
        decoder.feed(data)
        if data.isalnum():
            decoder.pause(QUIET_SECONDS)  # a reader may end its codes with nothing
        if decoder.frames > (decoder.damaged if name == "lines" else 0):
            return Scanner(name, baud)
    if _OWN_CODES.fullmatch(data) and b"<" not in data:
        return Scanner("lines", baud, needs_codes=True)
    return None


def detect(name: str, baud: int | None, seconds: float, tell: Callable[[str], None]) -> Scanner:
    """Listen, and never send. Gives up when `seconds` pass with no card. Shows no card's value."""
    # A serial server keeps its own rate, so all that is left to do is to listen again.
    fixed = baud is not None or name.startswith("socket://")
    rates = (baud or RATES[0],) * 3 if fixed else RATES
    failed: list[int] = []
    try:
        with serial.serial_for_url(name, rates[0], exclusive=True, timeout=QUIET_SECONDS) as port:
            tell(f"Listening on {name}. Draw a card.")
            for rate in rates:
                port.baudrate = rate
                if failed:
                    tell("That did not decode. Draw another card.")
                if not (data := _burst(port, seconds)):
                    break
                if found := recognise(data, rate):
                    return found if baud else _at_usual_rate_if_any_will_do(found, name, failed)
                failed.append(rate)
    except (OSError, termios.error, ValueError) as error:
        raise CannotRun("; ".join(trouble_with(name, error))) from error
    raise CannotRun(_why_not(name, failed, seconds))


def _burst(port: serial.Serial, seconds: float) -> bytes:
    data, deadline = b"", time.monotonic() + seconds
    while time.monotonic() < deadline and len(data) < MOST_BYTES:
        more = port.read(port.in_waiting or 1)
        if data and not more:
            break
        if more and not data:
            deadline = time.monotonic() + MOST_SECONDS
        data += more
    return data


def _at_usual_rate_if_any_will_do(found: Scanner, name: str, failed: list[int]) -> Scanner:
    """A network port or a pseudo-terminal decodes at whichever rate was tried first."""
    usual = PROTOCOLS[found.protocol].baud
    virtual = name.startswith("socket://") or os.path.realpath(name).startswith("/dev/pts/")
    return found._replace(baud=usual) if virtual and usual not in failed else found


def _why_not(name: str, failed: list[int], seconds: float) -> str:
    by_hand = "To set it by hand, give --protocol and --baud."
    if not failed:
        return (
            f"nothing came from {name} in {seconds:g} s. Check that the scanner is on, and that "
            f"its transmit line reaches the adapter's receive line. {by_hand}"
        )
    if name.startswith("socket://"):
        return f"bytes came from {name} but none decoded. Set the baud rate on the serial server."
    rates = ", ".join(map(str, sorted(set(failed))))
    return (
        f"bytes came from {name} but none decoded as {' or '.join(PROTOCOLS)} at {rates} baud. "
        f"Check that the scanner is set to 8 data bits and no parity. {by_hand}"
    )
