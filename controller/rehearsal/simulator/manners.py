"""How the simulated Angel Eye answers commands. Pure: `ports` has the port."""

from typing import Literal

from firmware_protocol import angel_eye
from firmware_protocol.angel_eye import Answer

Manner = Literal["obey", "busy", "refuse", "ignore", "other-checksum"]

BUSY_TRIES = 2  # of each command, that a `busy` shoe refuses


class Manners:
    def __init__(self, manner: Manner = "obey") -> None:
        self.manner = manner
        self.locked = False  # no card can be drawn
        self._unfinished = b""
        self._refused = 0

    def hear(self, data: bytes) -> bytes:
        """Take any split of the table's commands, and give the shoe's answers."""
        commands, self._unfinished = angel_eye.commands_in(self._unfinished + data)
        if self.manner == "ignore":
            return b""
        return b"".join(self._answer(command).encode() for command in commands)

    def _answer(self, command: bytes) -> Answer:
        sound = angel_eye.with_checksum(command, over_stx=self.manner != "other-checksum")
        if command != sound:
            return Answer(False, angel_eye.BAD_CHECKSUM)
        if self.manner == "refuse" or (self.manner == "busy" and self._refused < BUSY_TRIES):
            self._refused += 1
            return Answer(False, angel_eye.BUSY)
        self._refused = 0
        if command[:-2] in (angel_eye.lock()[:-2], angel_eye.unlock()[:-2]):
            self.locked = command[:-2] == angel_eye.lock()[:-2]
        return Answer(True)
