"""The threads that feed the table. One that dies is started again, and dealing goes on."""

import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Mapping
from typing import Protocol

from controller.daemon.health import Condition
from controller.daemon.logs import log

PAUSE_SECONDS = (0.1, 5.0)  # least and most; it doubles while the worker keeps dying
DEATHS, DEATHS_SECONDS = 3, 60  # this many, so close together, are not mending themselves
JOIN_SECONDS = 1.5


class Worker(Protocol):
    def run(self) -> None:
        """Work until `stop`. After a death it is called again, and reports its health afresh."""

    def stop(self) -> None: ...


class Repeating:
    """A worker that makes one call, again and again."""

    def __init__(self, call: Callable[[], None], seconds: float) -> None:
        self._call, self._seconds = call, seconds
        self._stopping = threading.Event()

    def run(self) -> None:
        self._call()
        while not self._stopping.wait(self._seconds):
            self._call()

    def stop(self) -> None:
        self._stopping.set()


class Workers:
    def __init__(self, workers: Mapping[str, Worker], on_death: Callable[[str, str], None]) -> None:
        """`on_death` is told the worker's name and a detail, on that worker's thread."""
        self._workers, self._on_death = workers, on_death
        self.deaths = Counter(dict.fromkeys(workers, 0))
        self._died_at = {name: deque[float](maxlen=DEATHS) for name in workers}
        self._stopping = threading.Event()
        self._retired: set[str] = set()
        self._threads = [
            threading.Thread(target=self._keep_running, args=(name,), name=name, daemon=True)
            for name in workers
        ]

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def retire(self, name: str) -> None:
        """Stop one ahead of the others."""
        self._retired.add(name)
        self._workers[name].stop()

    def stop(self) -> None:
        self._stopping.set()
        for worker in self._workers.values():
            worker.stop()
        for thread in self._threads:
            thread.join(JOIN_SECONDS)

    def condition(self) -> Condition:
        since = time.monotonic() - DEATHS_SECONDS
        for name, times in self._died_at.items():
            if len(times) == DEATHS and times[0] > since:
                return Condition("crashing", f"the {name} thread keeps dying; see the log")
        return Condition("ok")

    def _keep_running(self, name: str) -> None:
        least, most = PAUSE_SECONDS
        pause = least
        while not self._stopping.is_set():
            began, cause = time.monotonic(), None
            try:
                self._workers[name].run()
            except BaseException as error:  # a thread that exits is as dead as one that fails
                cause = error
            if self._stopping.is_set() or name in self._retired:
                return
            log.error("the %s thread died, and is started again", name, exc_info=cause)
            self.deaths[name] += 1
            self._died_at[name].append(time.monotonic())
            # The error's own text may quote a hidden card, and health is public.
            self._on_death(name, f"its thread died: {type(cause).__name__ if cause else 'ended'}")
            pause = least if time.monotonic() - began > DEATHS_SECONDS else min(pause * 2, most)
            self._stopping.wait(pause)
