"""Whether this machine is fast enough: its disk for the journal, and its processor for a camera."""

import statistics
import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from time import perf_counter

from controller.cli.doctor.findings import Finding
from controller.errors import CannotRun
from controller.game.tableau import SLOTS
from controller.journal.records import Content
from controller.journal.writer import DiskFailure, Journal

COMMITS, FRAMES = 200, 20
MOST_SECONDS = 20  # for each of the two
USUAL_COMMIT_MS, WORST_COMMIT_MS = 50, 500  # a dealer takes a second over a card
READING_MS = 200  # the tracker has 2 s for five frames, and more to do in each than read
_CARDS = ("KS", "9H", "TD", "6C", "QH", "4S")
_A_CARD = [Content("note", "timing", 1, 1, None, None, "0" * 200)] * 4


def _milliseconds(job: Callable[[], object], most: int) -> list[float]:
    times: list[float] = []
    while len(times) < most and sum(times) < 1000 * MOST_SECONDS:
        began = perf_counter()
        job()
        times.append(1000 * (perf_counter() - began))
    return times


def time_commits(folder: Path) -> Finding:
    """On a journal of its own, in `folder`."""

    def commit() -> None:
        with journal.transaction():
            journal.append(_A_CARD)

    try:
        with (
            tempfile.TemporaryDirectory(prefix="timing-", dir=folder) as scratch,
            closing(Journal.open(Path(scratch, "timing.db"))) as journal,
        ):
            times = _milliseconds(commit, COMMITS)
    except (OSError, DiskFailure) as error:
        raise CannotRun(f"cannot write in {folder}: {error}") from None
    usual, worst = statistics.median(times), max(times)
    detail = (
        f"saving a card takes {usual:.1f} ms (limit {USUAL_COMMIT_MS}), "
        f"and the slowest of {len(times)} took {worst:.0f} ms (limit {WORST_COMMIT_MS})"
    )
    if usual <= USUAL_COMMIT_MS and worst <= WORST_COMMIT_MS:
        return Finding("disk", "ok", detail)
    return Finding("disk", "fault", detail, "keep the journal on an SSD, or on a faster card")


def time_reader(*, needed: bool) -> Finding:
    """On a drawn picture, so it needs no camera."""
    import cv2  # slow to load

    from controller.devices.camera.reading import Reader
    from controller.rehearsal.simulator.camera.studio import Scene, Studio

    cv2.setNumThreads(1)
    studio, reader = Studio(), Reader()
    frame = studio.shoot(Scene(tuple(map(studio.lay, SLOTS, _CARDS))))
    if sorted(found.card or "" for found in reader.read(frame)) != sorted(_CARDS):
        return Finding("reader", "fault", "it misread its test picture", "install tableside again")
    usual = statistics.median(_milliseconds(lambda: reader.read(frame), FRAMES))
    detail = f"reading six cards takes {usual:.0f} ms (limit {READING_MS})"
    if usual <= READING_MS:
        return Finding("reader", "ok", detail)
    advice = "for a camera, check the cooling and the power supply, or use a faster machine"
    return Finding("reader", "fault" if needed else "warning", detail, advice)
