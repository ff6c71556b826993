"""Reading the settings again on SIGHUP, and telling other commands what is running."""

import os
import queue
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from controller.config import Settings, load
from controller.config.changes import applied, differing, fingerprints
from controller.daemon.health import Condition
from controller.daemon.logs import log
from controller.errors import CannotRun
from controller.journal.files import replacing

Listener = Callable[[Settings | None, Condition], None]  # `None` if nothing has changed


class Running(BaseModel):
    """The file beside the journal that says what the daemon runs with."""

    v: int = 1
    pid: int
    settings: dict[str, str]  # their fingerprints
    reloads: int = 0
    changed: list[str] = []  # by the last reload
    waiting: list[str] = []  # for a restart
    refused: str = ""


def _file(journal: Path) -> Path:
    return Path(f"{journal.resolve()}-running")


def running(journal: Path) -> Running | None:
    """It is left behind when the daemon dies, so check the journal's lock too."""
    try:
        return Running.model_validate_json(_file(journal).read_bytes())
    except (OSError, ValidationError):
        return None


class Reloader:
    """Has a thread of its own, since `prepare` may take long enough to hold up a card."""

    def __init__(
        self, config: Path | None, settings: Settings, prepare: Callable[[Settings], None]
    ) -> None:
        self._config, self._prepare = config, prepare
        self.settings, self._condition = settings, Condition("ok")
        self._asked: queue.SimpleQueue[None] = queue.SimpleQueue()
        self._listener: Listener = lambda *_: None
        self._lock = threading.Lock()
        self._reloads = 0

    def ask(self) -> None:
        """Safe in a signal handler."""
        self._asked.put(None)

    def start(self) -> None:
        """The caller holds the journal's lock."""
        self._write()
        threading.Thread(target=self._run, name="settings", daemon=True).start()

    def tell(self, listener: Listener, known: Settings) -> None:
        """From now on, in place of any other. It has the settings `known` already."""
        with self._lock:
            self._listener = listener
            listener(None if known is self.settings else self.settings, self._condition)

    def _run(self) -> None:
        while self._config:
            self._asked.get()
            self._reloads += 1
            try:
                self._reload(self._config)
            except CannotRun as error:
                log.error("the settings have not changed: %s", error)
                self._announce(None, Condition("refused", "the new file is not valid; see the log"))
                self._write(refused=str(error))
            except Exception:  # or every later reload would be ignored, in silence
                log.exception("the settings have not changed")
                self._announce(None, Condition("refused", "reloading failed; see the log"))
                self._write(refused="reloading failed; see the table's log")

    def _reload(self, config: Path) -> None:
        new = load(config)
        settings = applied(self.settings, new)
        changed = differing(fingerprints(self.settings), settings)
        waiting = differing(fingerprints(settings), new)
        condition = Condition("ok")
        if waiting:
            condition = Condition("restart-needed", f"a restart would change {', '.join(waiting)}")
        if changed:
            self._prepare(settings)
        self._announce(settings if changed else None, condition)
        log.info("settings read again; changed: %s", ", ".join(changed) or "nothing")
        self._write(changed=changed, waiting=waiting)

    def _announce(self, settings: Settings | None, condition: Condition) -> None:
        with self._lock:
            self.settings, self._condition = settings or self.settings, condition
            self._listener(settings, condition)

    def _write(self, **outcome: object) -> None:
        known = {"pid": os.getpid(), "settings": fingerprints(self.settings)}
        text = Running.model_validate(
            known | {"reloads": self._reloads} | outcome
        ).model_dump_json()
        with suppress(CannotRun), replacing(_file(self.settings.journal.path)) as draft:
            draft.chmod(0o600)  # a short password could be found from its hash
            draft.write_text(text)
