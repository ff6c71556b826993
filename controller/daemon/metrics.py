"""The daemon's Prometheus metrics."""

import math
import time
from collections import deque
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import get_args

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest

from controller.config import Settings
from controller.daemon.commits import Done
from controller.daemon.engine import Engine
from controller.daemon.health import Condition, Device
from controller.journal.backups import last_backed_up
from controller.release import commit, release
from controller.table import PROCEDURE, State
from controller.table.facts import Irregularity, Reason, Result, Void
from controller.table.inputs import Moment
from controller.table.view import gauges

MOST_HEADS = 3600
PHASES = ("idle", "burning", "betting", "dealing", "held", "result")
_ANSWERS = ("accepted", "closed", "limit", "both-sides", "unknown-bet", "malformed", "damaged")
_LATENCIES = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5)


class Metrics:
    """Ages are worked out at each scrape, so they go on rising if the table's thread is stuck."""

    def __init__(self, settings: Settings) -> None:
        registry = self._registry = CollectorRegistry()

        def counter(name: str, about: str, *labels: str) -> Counter:
            return Counter(name, about, labels, "tableside", registry=registry)

        def gauge(name: str, about: str, *labels: str) -> Gauge:
            return Gauge(name, about, labels, "tableside", registry=registry)

        self._frames = counter("frames", "Good frames from the scanner, repeats included")
        self._damaged = counter("damaged_frames", "Frames or runs of noise that did not decode")
        self._coups = counter("coups", "Coups ended", "ending")
        self._irregularities = counter("irregularities", "Irregularities", "reason")
        self._slips = counter("slips", "Bet requests that reached the table", "answer")
        self._camera = counter(
            "camera_checks", "Scanned cards, by whether the camera agreed", "finding"
        )
        self._outbox_age = gauge("outbox_age_seconds", "Age of the oldest unacknowledged record")
        self._healthy = gauge("device_ok", "1 if the device is working", "device")
        self._latency = Histogram(
            "tableside_result_latency_seconds",
            "From a coup's last input to its result being handed to the broker",
            buckets=_LATENCIES,
            registry=registry,
        )
        self._status = gauge("device_status", "1 for the device's status", "device", "status")
        self._phase = gauge("phase", "1 for the table's phase", "phase")
        self._flagged = gauge("flagged_coups", "Flags that wait for a supervisor")
        self._suspect = gauge("suspect_shoe", "1 if a card has come out too often")
        self._paused = gauge("paused", "1 while the dealer has paused the table")
        self._deaths = counter("worker_deaths", "Threads that died and were restarted", "worker")
        gauge("start_time_seconds", "When the daemon started").set_to_current_time()
        origin = gauge("build_info", "What runs", "table", "release", "commit", "procedure")
        origin.labels(settings.table.id, release(), commit() or "", PROCEDURE).set(1)

        self._beat_at = self._result_at = time.monotonic()
        self._held_at: tuple[object, float] | None = None  # which coup, and since when
        self._sampled = False
        ages = (
            ("beat_age_seconds", "Since the table's thread last ran", lambda: _age(self._beat_at)),
            ("last_result_age_seconds", "Since the last result", lambda: _age(self._result_at)),
            ("held_seconds", "How long the coup in play has been held, or 0", self._held_seconds),
            ("backup_age_seconds", "Since the last good backup", lambda: _backup_age(settings)),
        )
        for name, about, age in ages:
            gauge(name, about).set_function(age)

        # A counter that is absent until its first use hides that use from increase().
        for family, values in (
            (self._coups, ("result", "void")),
            (self._irregularities, get_args(Reason)),
            (self._slips, _ANSWERS),
            (self._camera, ("agreed", "disagreed", "unsure")),
        ):
            for value in values:
                family.labels(value)
        self._shown_phase = ""
        self._statuses: dict[Device, str] = {}
        self._counted_deaths: dict[str, int] = {}
        self._counted = (0, 0)
        self._heads: deque[tuple[int, int]] = deque()  # the journal's last record, and when

    def count(self, engine: Engine, done: Sequence[Done], now: Moment) -> None:
        for outcome in done:
            if outcome.answer:
                self._slips.labels(outcome.answer).inc()
            for entry in outcome.entries:
                match entry.fact:
                    case Irregularity(reason):
                        self._irregularities.labels(reason).inc()
                    case Void():
                        self._coups.labels("void").inc()
                        self._count_camera(engine, entry.coup)
                    case Result():
                        self._coups.labels("result").inc()
                        self._result_at = time.monotonic()
                        self._latency.observe((now.steady_ms - outcome.at.steady_ms) / 1000)
                        self._count_camera(engine, entry.coup)

    def _count_camera(self, engine: Engine, coup: int) -> None:
        last = engine.state.last
        if engine.state.rules.camera and last and last.number == coup:
            for place in last.cards.values():
                if place.scanned:
                    findings = {None: "unsure", place.scanned: "agreed"}
                    self._camera.labels(findings.get(place.word("look"), "disagreed")).inc()

    def show(self, state: State, health: Mapping[Device, Condition]) -> None:
        """After any change in the table or its health."""
        table = gauges(state)
        if (phase := table["phase"]) != self._shown_phase:
            for name in {*PHASES, phase}:
                self._phase.labels(name).set(name == phase)
            self._shown_phase = phase
        coup = (state.shoe.number, state.coup.number)
        if phase != "held":
            self._held_at = None
        elif not self._held_at or self._held_at[0] != coup:
            self._held_at = (coup, time.monotonic())
        self._flagged.set(table["flagged"])
        self._suspect.set(table["suspect"])
        self._paused.set(state.paused)
        for device in {*health, *self._statuses}:
            status = health[device].status if device in health else "none"
            before = self._statuses.get(device, "none")
            if status == before:
                continue
            if status == "none":
                self._healthy.remove(device)
            else:
                self._healthy.labels(device).set(status == "ok")
                self._status.labels(device, status).set(1)
            if before != "none":
                self._status.remove(device, before)
            self._statuses[device] = status

    def _held_seconds(self) -> float:
        held_at = self._held_at
        return _age(held_at[1]) if held_at else 0

    def sample(self, engine: Engine, now: Moment, deaths: Mapping[str, int]) -> None:
        """Once a second."""
        self._beat_at = time.monotonic()
        if not self._sampled and (ended := engine.journal.last_result_time()):
            wall_age = now.wall_ms / 1000 - datetime.fromisoformat(ended).timestamp()
            self._result_at = self._beat_at - max(wall_age, 0)
        self._sampled = True
        for worker, count in deaths.items():
            self._deaths.labels(worker).inc(count - self._counted_deaths.get(worker, 0))
            self._counted_deaths[worker] = count
        if decoder := engine.decoder:
            self._frames.inc(decoder.frames - self._counted[0])
            self._damaged.inc(decoder.damaged - self._counted[1])
            self._counted = (decoder.frames, decoder.damaged)
        # By the steady clock, and so only since this daemon started.
        self._heads.append((engine.journal.last_id, now.steady_ms))
        waiting = engine.journal.outgoing(engine.outbox.mark, 1)
        while self._heads and not (waiting and self._heads[0][0] >= waiting[0].id):
            self._heads.popleft()
        if len(self._heads) > MOST_HEADS:
            self._heads.pop()
        self._outbox_age.set((now.steady_ms - self._heads[0][1]) / 1000 if self._heads else 0)

    def text(self) -> bytes:
        return generate_latest(self._registry)


def _age(since: float) -> float:
    return time.monotonic() - since


def _backup_age(settings: Settings) -> float:
    made = last_backed_up(settings.journal.path, settings.table.id)
    return math.inf if made is None else max(time.time() - made, 0)
