"""Copying a lone table's whole history into a studio, while the table is stopped."""

import queue
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress

from controller.config import Settings
from controller.errors import CannotRun
from controller.journal.archiving import take_lease
from controller.journal.copying import Broken, History
from controller.journal.lease import InUse
from controller.journal.origin import check_owner
from controller.journal.reader import open_reader
from controller.journal.writer import DiskFailure, Journal
from controller.studio.holder import Holder, machine
from controller.studio.link import Link, identity
from controller.studio.messages import Answer, Away, Look, Request, Standing

Progress = Callable[[float], None]


def join(settings: Settings, progress: Progress = lambda share: None) -> int:
    """Gives how many records the studio then has. It goes on from where it was interrupted."""
    table, path = settings.table.id, settings.journal.path
    with open_reader(path) as reader:
        check_owner(reader, table, f"the journal {path}")
    with ExitStack() as stack:
        try:
            stack.callback(take_lease(path).release)
        except InUse as error:
            raise CannotRun(f"{error}; stop the table first") from None
        journal, me = stack.enter_context(closing(Journal.open(path))), identity(path)
        answers: queue.SimpleQueue[Answer] = queue.SimpleQueue()
        link = Link(settings, answers.put)
        threading.Thread(target=link.run, daemon=True).start()
        stack.callback(link.stop)

        def ask(request: Request) -> Standing:
            link.send(request)
            while True:
                with suppress(queue.Empty):
                    answer = answers.get(timeout=0.5)
                    if isinstance(answer, Away):
                        raise CannotRun(answer.detail)
                    return answer
                link.check()

        try:
            return _copy_all(journal, me, ask, progress)
        except Broken as error:
            raise CannotRun(f"the journal cannot be copied: {error}") from error
        except DiskFailure as error:
            raise CannotRun(f"cannot write the journal {path}: {error}") from error


def _copy_all(
    journal: Journal, me: str, ask: Callable[[Request], Standing], progress: Progress
) -> int:
    standing = ask(Look(journal.last_id))
    if standing.holder not in ("", me) and not standing.expired:
        raise CannotRun(f"{machine(standing.holder)} is running a table of this name in the studio")
    if History(journal).hash_of(standing.last_id) != standing.last_hash:
        raise CannotRun("the studio has a table of this name, with records that this journal lacks")
    holder, sent = Holder(journal, me, standing.epoch), journal.mark("sent") or 0
    while request := holder.request(_now_ms(), sent):
        holder.answered(ask(request), _now_ms())
        status, detail = holder.status(_now_ms())
        if status == "down":
            raise CannotRun(detail)
        progress(holder.copied / max(1, journal.last_id))
    ask(holder.farewell(sent))
    return holder.copied


def _now_ms() -> int:
    return time.monotonic_ns() // 1_000_000
