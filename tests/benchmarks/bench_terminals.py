"""Terminals at scale, on Mosquitto over loopback. Name some of the parts, or none for all.

crowd   1,000 terminals bet in the window's last two seconds. The baseline is a bare paho
        client that answers at once, with no table and no journal.
flood   One terminal floods. The baseline is the same table, left in peace.
sync    3,000 terminals catch up at once, with the same baseline.
tables  20 tables on one broker end a coup together. The baseline is one of them alone.
bridge  A bridged table deals through an outage. The baseline is the bridge while it is up.
"""

import asyncio
import json
import multiprocessing
import random
import resource
import socket
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from datetime import datetime
from functools import partial
from pathlib import Path

from controller.config.sections import MqttSettings
from controller.mqtt.client import new_client, tls_context
from tests.mqtt import flood
from tests.mqtt.floor import DEFAULTS, PUBLIC, TUNED, Broker, Probe, table_on
from tests.mqtt.secured import Central
from tests.support.coups import BANKER_WINS, shoe_messages, shuffled_coups

TERMINALS = 1000
TABLES = 20
ROUNDS = 3
CATCH_UPS = 3000
FLOOD_SECONDS = 5
WARM_COUPS = 25  # which fill a page of `sync`
PAUSE_SECONDS = 0.05
COUPS = list(shuffled_coups(1, 70))
NEVER = float("inf")


class Wire(asyncio.Protocol):
    """A terminal light enough to run a thousand of. It notes when each message came."""

    def __init__(self, name, topics, table, password):
        self.hello = flood.connect_packet(name, password)
        self.prompt = False
        self.name, self.topics, self.root = name, topics, f"tableside/{table}/"
        self.subscribed = asyncio.Event()
        self.heard, self._rest = [], b""

    @classmethod
    async def open(cls, port, name, topics=PUBLIC, table="t1", tls=None, password=None):
        wire = cls(name, (*topics, f"terminal/{name}/reply"), table, password)
        await asyncio.get_running_loop().create_connection(lambda: wire, "127.0.0.1", port, ssl=tls)
        await wire.subscribed.wait()
        return wire

    def connection_made(self, transport):
        self.transport = transport
        filters = [flood.text(self.root + topic) + b"\x01" for topic in self.topics]
        transport.write(self.hello + flood.packet(0x82, b"\x00\x01", *filters))

    def data_received(self, data):
        now, data, at, acks = time.monotonic(), self._rest + data, 0, b""
        while len(data) - at >= 4:
            size, start = 0, at + 1
            for shift in (0, 7, 14):
                size, start = size | (data[start] & 127) << shift, start + 1
                if data[start - 1] < 128:
                    break
            if start + size > len(data):
                break
            if data[at] == 0x90:
                self.subscribed.set()
            elif data[at] & 0xF6 == 0x32:
                number = start + 2 + int.from_bytes(data[start : start + 2])
                acks += b"\x40\x02" + data[number : number + 2]
                if not data[:number].endswith(b"/state"):
                    self.heard.append((now, data[number + 2 : start + size]))
            at = start + size
        self._rest = data[at:]
        self.transport.write(acks)
        if self.prompt:
            connection = self.transport.get_extra_info("socket")
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)

    def bet(self, coup):
        bet = {"id": coup, "type": "bet", "shoe": 1, "coup": coup, "seat": 1}
        payload = json.dumps(bet | {"bets": {"banker": 1000, "tie": 100}}).encode()
        self.heard.clear()
        self.sent = time.monotonic()
        topic = f"{self.root}terminal/{self.name}/request"
        self.transport.write(flood.publish_packet(topic, payload, 1))

    def when(self, *words):
        marks = [word.encode() for word in words]
        return next((at for at, text in self.heard if all(m in text for m in marks)), NEVER)

    async def until(self, *words, seconds=10):
        deadline = time.monotonic() + seconds
        while self.when(*words) == NEVER and time.monotonic() < deadline:
            await asyncio.sleep(0.01)
        return self.when(*words)


def percentile(times, share):
    return 1000 * sorted(times)[min(len(times) - 1, int(share * len(times)))]


def report(name, times, baseline=None):
    figures = "".join(f"{percentile(times, share):>9.1f}" for share in (0.5, 0.99, 1))
    ratio = f"{percentile(times, 0.99) / percentile(baseline, 0.99):>12.1f}" if baseline else ""
    print(f"{name:<44}{len(times):>6}{times.count(NEVER):>6}{figures}{ratio}", flush=True)


def heading(title):
    print(f"\n{title:<44}{'count':>6}{'lost':>6}   p50 ms   p99 ms   max ms  × base p99")


def bare_table(port, ready):
    client, names = new_client(MqttSettings(port=port)), []

    def on_message(client, userdata, message):
        if message.topic == "deal":
            client.publish("tableside/t1/event", '{"type":"result"}', 1)
            while names:
                client.publish(names.pop(), '{"type":"settlement"}', 1)
        else:
            names.append(message.topic.replace("request", "reply"))
            client.publish(names[-1], '{"type":"accepted"}', 1)

    client.max_inflight_messages = 0
    client.on_message, client.on_subscribe = on_message, lambda *_: ready.set()
    client.connect("127.0.0.1", port)
    client.subscribe([("tableside/t1/terminal/+/request", 0), ("deal", 0)])
    client.loop_forever()


async def play_crowd(wires, open_window, deal):
    accepted, settled, chance = [], [], random.Random(1)
    for coup in range(1, ROUNDS + 1):
        closes = await open_window(coup)
        for wire in wires:
            # The last tenth of a second is left for the way to the table.
            asyncio.get_running_loop().call_at(closes - chance.uniform(0.1, 2), wire.bet, coup)
        await asyncio.sleep(closes + 0.5 - time.monotonic())
        dealt = await deal()
        await asyncio.sleep(1.2)
        await wires[-1].until('"settlement"')
        accepted += [wire.when('"accepted"') - wire.sent for wire in wires]
        settled += [wire.when('"settlement"') - dealt for wire in wires]
    return accepted, settled


async def crowd(folder, stack):
    heading(f"{TERMINALS:,} terminals")
    for label, text in (("tuned", TUNED), ("default", DEFAULTS)):
        with ExitStack() as inner:
            await crowd_on(folder / label, inner, label, text)


async def crowd_on(folder, stack, label, text):
    folder.mkdir()
    port = stack.enter_context(closing(Broker(folder, text).start())).port
    wires = [await Wire.open(port, f"n{number}") for number in range(TERMINALS)]
    spawn = multiprocessing.get_context("spawn")
    bare = spawn.Process(target=bare_table, args=(port, ready := spawn.Event()), daemon=True)
    bare.start()
    ready.wait(60)

    async def bare_window(coup):
        return time.monotonic() + 2.2

    async def bare_deal():
        wires[0].transport.write(flood.publish_packet("deal", b""))
        return time.monotonic()

    baselines = await play_crowd(wires, bare_window, bare_deal)
    bare.kill()
    bare.join()
    rig = stack.enter_context(closing(table_on(folder, port)))
    await asyncio.to_thread(rig.start, table={"betting_seconds": 3, "result_seconds": 1.5})

    async def window(coup):
        opened = (await asyncio.to_thread(rig.listener.wait_events, "betting-opened", coup))[-1]
        from_now = datetime.fromisoformat(opened["closes_at"]).timestamp() - time.time()
        return time.monotonic() + from_now

    async def deal():
        *cards, verdict = shoe_messages(BANKER_WINS)
        for card in cards:
            rig.send(card)
            await asyncio.sleep(0.5)
        rig.send(verdict)
        return time.monotonic()

    measured = await play_crowd(wires, window, deal)
    for name, times, baseline in zip(("accepted", "settled"), measured, baselines, strict=True):
        report(f"{label} broker: {name}, baseline", baseline)
        report(f"{label} broker: {name}", times, baseline)
    for wire in wires:
        wire.transport.close()


async def play_beside(rig, port, begin):
    """Time a terminal's slips and the results, while what `begin` starts says that it goes on."""
    wire = await Wire.open(port, "calm", ["event"])
    wire.prompt = True  # or the broker's wait for TCP's acknowledgement would hide the load
    slips, results, goes_on = [], [], None
    for coup, cards in enumerate(COUPS, 1):
        wire.bet(coup)
        slips.append(await wire.until('"accepted"', seconds=5) - wire.sent)
        *earlier, verdict = shoe_messages(cards)
        rig.send(*earlier)
        await wire.until(earlier[-1].slot)
        await asyncio.sleep(PAUSE_SECONDS)
        sent = time.monotonic()
        rig.send(verdict)
        results.append(await wire.until('"result"', seconds=5) - sent)
        await wire.until('"betting-opened"')
        if coup == WARM_COUPS:
            goes_on = await begin()
        elif goes_on and not goes_on():
            break
    wire.transport.close()
    return slips[WARM_COUPS:], results[WARM_COUPS:]


async def first_answer(port, name):
    """A terminal that the table has never heard of. It asks each second, as the client does."""
    wire = await Wire.open(port, name, [])
    began = time.monotonic()
    for _ in range(10):
        wire.bet(0)
        if (answered := await wire.until('"refused"', seconds=1)) != NEVER:
            break
    wire.transport.close()
    return answered - began


class Peace:
    label, newcomers = "baseline", ()

    async def begin(self, port):
        return lambda: True

    async def end(self):
        pass


class Flood:
    def __init__(self, kind, qos):
        self._kind, self._qos = kind, qos

    async def begin(self, port):
        async def join(number):
            await asyncio.sleep(number / 2)
            return await first_answer(port, f"new{number}")

        self._process = flood.start(port, FLOOD_SECONDS, self._kind, self._qos)
        self._joining = asyncio.gather(*map(join, range(FLOOD_SECONDS)))
        return lambda: self._process.poll() is None

    async def end(self):
        self.newcomers = await self._joining
        self.label = f"{int(self._process.communicate()[0]):,} {self._kind}, QoS {self._qos}"


class CatchUps:
    """Each is from another name, for a full page. The last one shows when all are answered."""

    newcomers = ()

    async def begin(self, port):
        self._last = last = await Wire.open(port, f"n{CATCH_UPS - 1}", [])
        topics = (f"{last.root}terminal/n{number}/request" for number in range(CATCH_UPS))
        self._began = time.monotonic()
        sync = flood.request("syncs", 1)
        last.transport.write(b"".join(flood.publish_packet(topic, sync) for topic in topics))
        return lambda: not last.heard

    async def end(self):
        seconds = await self._last.until('"more":true', seconds=60) - self._began
        self.label = f"{CATCH_UPS:,} catch-ups in {seconds:.1f} s"


async def under_loads(folder, loads):
    baselines = None
    for number, load in enumerate([Peace(), *loads]):
        with ExitStack() as stack:
            port = stack.enter_context(closing(Broker(folder).start())).port
            rig = stack.enter_context(closing(table_on(folder / str(number), port))).start()
            rig.listener.close()
            measured = await play_beside(rig, port, partial(load.begin, port))
            await load.end()
        for at, name in enumerate(("a slip", "a result")):
            report(f"{load.label}: {name}", measured[at], baselines and baselines[at])
        if load.newcomers:
            report(f"{load.label}: a newcomer", load.newcomers)
        baselines = baselines or measured


async def flooded(folder, stack):
    heading("one flooder, default broker")
    kinds = [("bets", 1), ("bets", 0), ("syncs", 0), ("junk", 0), ("large", 0)]
    await under_loads(folder, [Flood(*kind) for kind in kinds])


async def catch_ups(folder, stack):
    heading("catch-ups, default broker")
    await under_loads(folder, [CatchUps()])


async def last_frame_to_result(rigs, wires, coup):
    *cards, verdict = shoe_messages(COUPS[coup])
    for rig, wire in zip(rigs, wires, strict=True):
        wire.heard.clear()
        rig.send(*cards)
    for wire in wires:
        await wire.until(cards[-1].slot)
    await asyncio.sleep(0.2)
    sent = []
    for rig in rigs:
        sent.append(time.monotonic())
        rig.send(verdict)
    return [await wire.until('"result"') - at for wire, at in zip(wires, sent, strict=True)]


async def tables(folder, stack):
    heading(f"{TABLES} tables: last frame to result")
    port = stack.enter_context(closing(Broker(folder, TUNED).start())).port
    names = [f"t{number}" for number in range(TABLES)]
    rigs = [stack.enter_context(closing(table_on(folder / n, port, n))).start() for n in names]
    wires = [await Wire.open(port, f"at-{name}", table=name) for name in names]
    alone, together = [], []
    for coup in range(10):
        alone += await last_frame_to_result(rigs[:1], wires[:1], 10 + coup)
        together += await last_frame_to_result(rigs, wires, coup)
    report("one table", alone)
    report("all in the same instant", together, alone)


async def bridge(folder, stack):
    heading("a bridged table: last frame to result")
    central = stack.enter_context(closing(Central(folder).start()))
    local = stack.enter_context(closing(central.bridged().start()))
    rig = stack.enter_context(closing(table_on(folder / "t1", local.port))).start()
    login = {"client_id": "wallet", "lasting": True, **central.user("wallet")}
    far = stack.enter_context(closing(Probe(**login)))
    secured = {"tls": tls_context(MqttSettings(**central.user("a"))), "password": "a-secret"}
    near, across = await Wire.open(local.port, "a"), await Wire.open(central.port, "a", **secured)
    baseline = [(await last_frame_to_result([rig], [near], n))[0] for n in range(10)]
    report("on the table's broker", baseline)
    times = [(await last_frame_to_result([rig], [across], n))[0] for n in range(10, 20)]
    report("on the central broker", times, baseline)
    central.stop()
    for coup in range(20, 40):
        rig.deal(COUPS[coup])
    rig.listener.wait_events("result", 40)
    central.start()
    back = time.monotonic()
    far.wait_events("result", 21, timeout=120)
    print(f"after an outage, the bridge was back in {time.monotonic() - back:.1f} s")
    back = time.monotonic()
    far.wait_events("result", 40)
    seconds, heard = time.monotonic() - back, {event["seq"] for event in far.events()}
    lost = set(range(min(heard), rig.listener.events("result")[-1]["seq"])) - heard
    print(f"the 20 coups dealt meanwhile took {seconds:.2f} s more; {len(lost)} events lost")


PARTS = {"crowd": crowd, "flood": flooded, "sync": catch_ups, "tables": tables, "bridge": bridge}


def main():
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 8192), most))
    for name in sys.argv[1:] or PARTS:
        with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
            asyncio.run(PARTS[name](Path(folder), stack))


if __name__ == "__main__":
    main()
