"""Replay's lines on standard output, with a progress bar beside them once it runs long."""

import sys
import time
from collections.abc import Callable
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

_BATCH_LINES = 256
_LONG_SECONDS = 0.5


class Output:
    def __init__(self, name: str, share_read: Callable[[], float]) -> None:
        self._share_read = share_read
        self._lines: list[str] = []
        self._began = time.monotonic()
        self._bar = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TaskProgressColumn(),
            TimeRemainingColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        self._task = self._bar.add_task(name, total=1)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.live.stop()
        sys.stdout.write("".join(self._lines))
        sys.stdout.flush()

    def write(self, line: str) -> None:
        self._lines.append(line)
        if len(self._lines) < _BATCH_LINES:
            return
        text = "".join(self._lines)
        self._lines.clear()
        barred = sys.stderr.isatty() and time.monotonic() - self._began > _LONG_SECONDS
        if barred:
            self._bar.update(self._task, completed=self._share_read())
            self._bar.start()
        if barred and sys.stdout.isatty():
            self._bar.console.out(text, end="", highlight=False)  # above the bar
        else:
            sys.stdout.write(text)
