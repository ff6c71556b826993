"""Bytes to scanner messages and back, a module a device. No I/O, no baccarat."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from firmware_protocol import angel_eye, bee_tek, lines
from firmware_protocol.messages import Decoder, Encoder

Codes = Mapping[str, str]  # a reader's own code: its card, or `CUT`


@dataclass(frozen=True)
class Device:
    baud: int
    follows_game: bool  # it places each card and gives a verdict; a plain reader only names cards
    _decoder: Callable[[Codes | None], Decoder]
    _encoder: Callable[[Codes | None], Encoder]

    def decoder(self, codes: Codes | None = None) -> Decoder:
        """Only `lines` has a use for `codes`."""
        return self._decoder(codes)

    def encoder(self, codes: Codes | None = None) -> Encoder:
        return self._encoder(codes)


PROTOCOLS: dict[str, Device] = {
    "angel-eye": Device(4800, True, lambda _: angel_eye.Decoder(), lambda _: angel_eye.Encoder()),
    "bee-tek": Device(9600, False, lambda _: bee_tek.Decoder(), lambda _: bee_tek.Encoder()),
    "lines": Device(9600, False, lines.Decoder, lines.Encoder),
}


def protocol_of(data: bytes, codes: Codes | None = None) -> str | None:
    """The protocol in which these bytes hold most sound frames, if they hold any."""
    frames = {}
    for name, device in PROTOCOLS.items():
        decoder = device.decoder(codes)
        decoder.feed(data)
        frames[name] = decoder.frames
    best = max(frames, key=frames.__getitem__)
    return best if frames[best] else None
