"""The daemon's Prometheus metrics."""

from collections import deque
from collections.abc import Sequence

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest

from controller.daemon.commits import Done
from controller.daemon.engine import Engine
from controller.table.facts import Irregularity, Result, Void
from controller.table.inputs import Moment

MOST_HEADS = 3600
_LATENCIES = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5)


class Metrics:
    def __init__(self) -> None:
        registry = self._registry = CollectorRegistry()

        def counter(name: str, about: str, *labels: str) -> Counter:
            return Counter(name, about, labels, "tableside", registry=registry)

        def gauge(name: str, about: str, *labels: str) -> Gauge:
            return Gauge(name, about, labels, "tableside", registry=registry)

        self._frames = counter("frames", "Sound frames from the scanner, repeats included")
        self._damaged = counter("damaged_frames", "Frames or runs of noise that did not decode")
        self._coups = counter("coups", "Coups ended", "ending")
        self._irregularities = counter("irregularities", "Irregularities", "reason")
        self._slips = counter("slips", "Bet requests that reached the table", "answer")
        self._camera = counter("camera_checks", "Scanned cards, by the camera's word", "finding")
        self._outbox_age = gauge("outbox_age_seconds", "Age of the oldest unacknowledged record")
        self._healthy = gauge("device_ok", "1 if the device is working", "device")
        self._latency = Histogram(
            "tableside_result_latency_seconds",
            "From a coup's last input to its result being handed to the broker",
            buckets=_LATENCIES,
            registry=registry,
        )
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
                        self._latency.observe((now.steady_ms - outcome.at.steady_ms) / 1000)
                        self._count_camera(engine, entry.coup)

    def _count_camera(self, engine: Engine, coup: int) -> None:
        last = engine.state.last
        if engine.state.rules.camera and last and last.number == coup:
            for place in last.cards.values():
                if place.scanned:
                    findings = {None: "unsure", place.scanned: "agreed"}
                    self._camera.labels(findings.get(place.word("look"), "disagreed")).inc()

    def sample(self, engine: Engine, now: Moment) -> None:
        if decoder := engine.decoder:
            self._frames.inc(decoder.frames - self._counted[0])
            self._damaged.inc(decoder.damaged - self._counted[1])
            self._counted = (decoder.frames, decoder.damaged)
        for device, condition in engine.health().items():
            if condition.status != "none":
                self._healthy.labels(device).set(condition.status == "ok")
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
