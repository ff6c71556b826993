"""How the devices are, as `state` and the pages show it."""

from typing import Literal, NamedTuple

from firmware_protocol.messages import Decoder

# More than any message and the noise of a power-up together.
UNDECODED_BYTES = 64

Device = Literal["scanner", "camera", "broker", "disk", "display"]


class Condition(NamedTuple):
    status: str  # "ok", "none" for a device that the table does not have, or what is wrong
    detail: str = ""


class Checked(NamedTuple):
    """A device's own thread says how it is."""

    device: Device
    condition: Condition


def line_condition(link: Condition, decoder: Decoder | None, line: str) -> Condition:
    if decoder and link.status == "ok" and decoder.undecoded > UNDECODED_BYTES:
        advice = "check scanner.protocol and scanner.baud"
        return Condition("undecodable", f"bytes are arriving but none decode as {line}: {advice}")
    return link
