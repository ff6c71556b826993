"""Serial ports: which there are, and why one will not open."""

import errno
import fcntl
import grp
import os
import pwd
import socket
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from serial.tools.list_ports import comports

from controller.devices.scanner.ports import BY_SOCKET

CONNECT_SECONDS = 3

# Best first. The udev rule's names pass to a spare adapter in the same socket.
LASTING_NAMES = (BY_SOCKET, Path("/dev/serial/by-id"), Path("/dev/serial/by-path"))

# The kinds of port that the table's sandbox, in tableside@.service, lets it open.
SANDBOX_PORTS = ("ttyUSB", "ttyACM", "ttyAMA", "ttyS", "ttySC", "ttyMAX")


class SerialPort(NamedTuple):
    name: str
    description: str


def serial_ports() -> list[SerialPort]:
    """USB adapters first."""
    return [
        SerialPort(lasting_name(port.device), port.description if port.vid else "built in")
        for port in sorted(comports(), key=lambda port: (port.vid is None, port.device))
    ]


def lasting_name(device: str) -> str:
    """`ttyUSB` numbers change with the order of plugging in."""
    return next(map(str, _links_to(Path(device))), device)


def _links_to(device: Path) -> Iterator[Path]:
    for folder in LASTING_NAMES:
        yield from (link for link in sorted(folder.glob("*")) if link.resolve() == device.resolve())


def forbidden_kind(name: str) -> str | None:
    """The port's kind, such as `ttyXRUSB`, if the sandbox as installed would not let it open."""
    device = Path(name).resolve()
    kind = device.name.rstrip("0123456789")
    return kind if device.parent == Path("/dev") and kind not in SANDBOX_PORTS else None


def try_port(name: str) -> None:
    """Open and close it, with no byte read or sent and no change to its rate."""
    if "://" in name:
        url = urlsplit(name)
        socket.create_connection((url.hostname, url.port or 0), CONNECT_SECONDS).close()
        return
    device = os.open(name, os.O_RDWR | os.O_NOCTTY | os.O_NONBLOCK)
    try:
        if not os.isatty(device):
            raise OSError(errno.ENOTTY, "it is not a serial port")
        fcntl.flock(device, fcntl.LOCK_EX | fcntl.LOCK_NB)
    finally:
        os.close(device)


def trouble_with(name: str, error: Exception) -> tuple[str, str]:
    """What is wrong, and how to mend it."""
    number = getattr(error, "errno", None)
    if "://" in name:
        mend = "check the serial server's address, that it is on, and that it is in TCP server mode"
        return f"cannot reach {name}: {error}", mend
    if number in (errno.EAGAIN, errno.EBUSY):
        return f"another program holds {name}", f"stop it; `sudo fuser -v {name}` names it"
    if number == errno.EACCES:
        return f"{user_name()} may not open {name}", access_advice(Path(name))
    known = ", ".join(port.name for port in serial_ports()) or "none"
    if number == errno.ENOENT:
        return f"there is no {name}", f"plug the adapter in, or choose another port (here: {known})"
    cause = getattr(error, "strerror", None) or error
    return f"cannot open {name}: {cause}", f"choose another port (here: {known})"


def access_advice(device: Path) -> str:
    try:
        group = grp.getgrgid(device.stat().st_gid).gr_name
    except (OSError, KeyError):
        group = "root"
    if group == "root":
        return "install the udev rule, and plug the device in again; it should not belong to root"
    return f"sudo adduser {user_name()} {group}, then log in again or restart the table"


def user_name(uid: int | None = None) -> str:
    uid = os.geteuid() if uid is None else uid
    try:
        return pwd.getpwuid(uid).pw_name
    except KeyError:
        return str(uid)
