"""What every decoder keeps: its counts, and the frame that it is part-way through."""


class StreamDecoder:
    def __init__(self) -> None:
        self.frames = 0
        self.damaged = 0
        self.undecoded = 0
        self._fed = 0
        self._unfinished = b""

    def resume(self, last: bytes) -> None:
        self._unfinished = b""

    def _joined(self, data: bytes) -> tuple[bytes, int]:
        """All that is still to be read, and the offset at which it starts."""
        start = self._fed - len(self._unfinished)
        self._fed += len(data)
        self.undecoded += len(data)
        return self._unfinished + data, start
