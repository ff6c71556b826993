"""Tables in a studio, on PostgreSQL and Mosquitto over loopback. Name a part, or none for both.

result  From the verdict to the `result`. The floor makes the same two commits.
tables  Real daemons at a real table's pace, with 100 slips a coup each. The baseline is one alone.
"""

import argparse
import json
import os
import socket
import statistics
import subprocess
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from firmware_protocol import PROTOCOLS
from tests.benchmarks.bench_latency import race, report
from tests.mqtt.floor import TUNED, Broker
from tests.support.coups import shoe_messages, shuffled_coups
from tests.support.postgres import Postgres
from tests.support.rig import TABLESIDE, Line, Rig, toml
from tests.support.waiting import free_port, wait_for

COUP_SECONDS, BETTING_SECONDS, CARD_SECONDS = 30, 15, 1.2
TERMINALS, SEATS = 20, 5


def result(folder, server, options):
    url = server.new_studio()
    with closing(Rig(folder)) as rig:
        rig.start(table={"result_seconds": 3}, studio={"database": url})
        rig.listener.close()
        report(race(rig, options.coups, floor_arguments=[url]))


class Terminals:
    """Every terminal of every table, as one client. It notes when each answer came."""

    def __init__(self, port):
        self.heard, self.online, self.settled = {}, set(), set()
        subscribed = threading.Event()
        client = self.client = Client(CallbackAPIVersion.VERSION2)
        client.max_inflight_messages = 0
        client.on_message = self._on_message
        client.on_subscribe = lambda *_: subscribed.set()
        client.connect("127.0.0.1", port)
        client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        topics = ("status", "event", "terminal/+/reply")
        client.subscribe([(f"tableside/+/{topic}", 1) for topic in topics])
        client.loop_start()
        subscribed.wait(30)

    def _on_message(self, client, userdata, message):
        now, (_, table, topic, *_) = time.monotonic(), message.topic.split("/")
        if topic == "status":
            self.online.add(table)
            return
        body = json.loads(message.payload)
        if body["type"] == "settlement":
            self.settled.add((table, body["reference"]))
        elif body["type"] in ("accepted", "result"):
            self.heard.setdefault((table, body.get("id") or body["coup"]), now)

    def close(self):
        self.client.disconnect()
        self.client.loop_stop()


class Table:
    def __init__(self, folder, name, broker, url):
        self.name, self._coups = name, enumerate(shuffled_coups(name, 60), 1)
        self._line, self._encoder = Line(folder / name), PROTOCOLS["angel-eye"].encoder()
        self._line.plug()
        settings = {
            "table": {"id": name, "betting_seconds": 0, "result_seconds": 3},
            "scanner": {"port": str(self._line.path), "protocol": "angel-eye"},
            "mqtt": {"port": broker.port},
            "display": {"port": free_port()},
            "journal": {"path": f"{name}.db"},
            "studio": {"database": url},
        }
        config = folder / f"{name}.toml"
        config.write_text("".join(f"{key} = {toml(value)}\n" for key, value in settings.items()))
        command = [*TABLESIDE, "run", "--config", config]
        self.process = subprocess.Popen(command, stderr=subprocess.DEVNULL)

    def play(self, crowd, began, coups):
        """Gives when each slip and each verdict was sent."""
        sent, slips = {}, TERMINALS * SEATS
        for _ in range(coups):
            coup, cards = next(self._coups)
            for slip in range(slips):
                _sleep_until(began + BETTING_SECONDS * slip / slips)
                name, (terminal, seat) = f"{coup}-{slip}", divmod(slip, SEATS)
                bet = {"type": "bet", "id": name, "reference": name, "shoe": 1, "coup": coup}
                payload = json.dumps(bet | {"seat": seat + 1, "bets": {"banker": 1000}})
                sent[self.name, name] = time.monotonic()
                topic = f"tableside/{self.name}/terminal/{terminal}/request"
                crowd.client.publish(topic, payload, qos=1)
            for card, message in enumerate(shoe_messages(cards), 1):
                _sleep_until(began + BETTING_SECONDS + card * CARD_SECONDS)
                sent[self.name, coup] = time.monotonic()
                self._line.write(b"".join(self._encoder.encode(message)))
            began += COUP_SECONDS
        _sleep_until(began)
        return sent

    def close(self):
        self.process.kill()
        self.process.wait()
        self._line.unplug()


def _sleep_until(moment):
    time.sleep(max(0, moment - time.monotonic()))


def _cpu_seconds(pid):
    """Of a process and its children."""
    with suppress(OSError):
        ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK") + sum(map(_cpu_seconds, children))
    return 0


def _play(crowd, tables, coups):
    """The tables' coups are spread evenly in time."""
    now = time.monotonic()
    with ThreadPoolExecutor(len(tables)) as threads:
        playing = [
            threads.submit(table.play, crowd, now + COUP_SECONDS * at / len(tables), coups)
            for at, table in enumerate(tables)
        ]
    sent = {key: at for one in playing for key, at in one.result().items()}
    slips = {key for key in sent if isinstance(key[1], str)}
    for what, keys in (("slip accepted", slips), ("result", sent.keys() - slips)):
        ms = sorted((crowd.heard[key] - sent[key]) * 1000 for key in keys & crowd.heard.keys())
        median, tail = statistics.median(ms), ms[len(ms) * 99 // 100]
        print(
            f"{len(tables):3} tables, {what:13}: median {median:5.1f} ms, "
            f"99th percentile {tail:5.1f} ms; {len(keys) - len(ms)} of {len(keys)} lost"
        )
    print(f"{len(tables):3} tables, unpaid slips : {len(slips - crowd.settled)}")


def tables(folder, server, options):
    url = server.new_studio()
    totals = """SELECT pg_database_size(datname), xact_commit,
        pg_current_wal_lsn() - '0/0' FROM pg_stat_database WHERE datname = %s"""
    with ExitStack() as stack:
        broker = stack.enter_context(closing(Broker(folder, TUNED))).start()
        crowd, running = stack.enter_context(closing(Terminals(broker.port))), []

        def start(count):
            while len(running) < count:
                table = Table(folder, f"t{len(running) + 1}", broker, url)
                running.append(stack.enter_context(closing(table)))
                wait_for(lambda: len(crowd.online) == len(running), "a table to come online")
            time.sleep(2)

        def usage():
            cpu = [_cpu_seconds(part.process.pid) for part in (server, broker)]
            cpu.append(sum(_cpu_seconds(table.process.pid) for table in running))
            (stored,) = server.sql(totals, url.rpartition("/")[2])
            return time.monotonic(), *cpu, *map(float, stored)

        start(1)
        _play(crowd, running, 2)
        start(options.tables)
        before = usage()
        _play(crowd, running, options.rounds)
        seconds, *cpu, size, commits, log = (b - a for a, b in zip(before, usage(), strict=True))
    coups = options.tables * options.rounds
    for name, used in zip(("PostgreSQL", "Mosquitto", "the daemons"), cpu, strict=True):
        print(f"{name}: {used * 1000 / coups:.0f} ms a coup, or {used / seconds:.0%} of a core")
    print(
        f"PostgreSQL, for a coup: {commits / coups:.0f} commits, {size / coups / 1000:.0f} kB "
        f"stored, {log / coups / 1000:.0f} kB of write-ahead log"
    )


def main():
    parts = {"result": result, "tables": tables}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=parts)
    parser.add_argument("--coups", type=int, default=1000, help="for `result`")
    parser.add_argument("--tables", type=int, default=50)
    parser.add_argument("--rounds", type=int, default=4, help="coups at each of the tables")
    options = parser.parse_args()
    for name in [options.part] if options.part else parts:
        with tempfile.TemporaryDirectory() as folder, closing(Postgres(durable=True)) as server:
            parts[name](Path(folder), server.start(), options)


if __name__ == "__main__":
    main()
