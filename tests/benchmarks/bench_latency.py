"""From the last byte of the shoe's verdict to the `result` at a subscriber, against the floor.

The daemon and the floor share a disk and a broker, and take turns coup by coup.
"""

import argparse
import queue
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from firmware_protocol.messages import BurnSet, Burnt
from tests.support.coups import shoe_messages, shuffled_coups
from tests.support.rig import Line, Rig

COUPS_A_SHOE = 60
QUIET_SECONDS = 0.02  # a frame's three copies take 50 ms on the real line


class Stopwatch:
    """A subscriber that notes when each result reaches it."""

    def __init__(self, port):
        self._arrivals = queue.SimpleQueue()
        client = self._client = Client(CallbackAPIVersion.VERSION2)
        client.on_message = self._on_message
        client.on_subscribe = lambda *_: self._arrivals.put(None)
        client.connect("127.0.0.1", port)
        client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        client.subscribe([("tableside/+/event", 1), ("tableside/floor/status", 1)])
        client.loop_start()
        self.wait()

    def _on_message(self, client, userdata, message):
        if b'"type":"result"' in message.payload or message.payload == b"online":
            self._arrivals.put(time.perf_counter())

    def wait(self):
        return self._arrivals.get(timeout=30)

    def time(self, line, data):
        """In milliseconds."""
        time.sleep(QUIET_SECONDS)
        started = time.perf_counter()
        line.write(data)
        return (self.wait() - started) * 1000

    def close(self):
        self._client.disconnect()
        self._client.loop_stop()


def race(
    rig,
    coups,
    before_verdict=lambda cards: None,
    after_result=lambda: None,
    settle_seconds=0,
    floor_arguments=(),
):
    """Time each coup's verdict through the running daemon, and then through the floor."""
    times = {"floor": [], "tableside": []}
    with ExitStack() as stack:
        watch = stack.enter_context(closing(Stopwatch(rig.broker.port)))
        line = Line(rig.folder / "floor")
        line.plug()
        stack.callback(line.unplug)
        arguments = [line.path, rig.folder / "floor.db", str(rig.broker.port), *floor_arguments]
        floor = subprocess.Popen([sys.executable, "-m", "tests.benchmarks.floor", *arguments])
        stack.callback(floor.kill)
        watch.wait()
        for done in range(0, coups, COUPS_A_SHOE):
            rig.send(BurnSet("AS"), Burnt(None, 0))
            for cards in shuffled_coups(done, min(COUPS_A_SHOE, coups - done)):
                *earlier, verdict = shoe_messages(cards, withheld=True)
                rig.send(*earlier)
                before_verdict(cards)
                first, *repeats = rig.encoder.encode(verdict)
                times["tableside"].append(watch.time(rig.line, first))
                rig.line.write(b"".join(repeats))
                time.sleep(settle_seconds)
                times["floor"].append(watch.time(line, first))
                after_result()
    return times


def report(times):
    figures = {
        name: (statistics.median(ms), statistics.quantiles(ms, n=100, method="inclusive")[98])
        for name, ms in times.items()
    }
    for name, (median, tail) in figures.items():
        print(f"{name:10} median {median:.2f} ms, 99th percentile {tail:.2f} ms")
    median, tail = (ours / floor for floor, ours in zip(*figures.values(), strict=True))
    print(
        f"ratio      median {median:.2f}, 99th percentile {tail:.2f}; {len(times['floor'])} coups"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--coups", type=int, default=1000)
    with tempfile.TemporaryDirectory() as folder, closing(Rig(Path(folder))) as rig:
        rig.start(table={"result_seconds": 3})
        rig.listener.close()
        report(race(rig, parser.parse_args().coups))


if __name__ == "__main__":
    main()
