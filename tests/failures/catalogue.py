"""Every part of a table, and every way in which we know it to fail.

Each function causes its failure, yields while that lasts, and then cures it.
"""

import os
import resource
import signal
import socket
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing, contextmanager
from math import inf
from pathlib import Path
from typing import NamedTuple

from firmware_protocol.lines import NO_CODE_SECONDS
from firmware_protocol.messages import StandingBy, Started
from tests.failures.tables import Filmed, InStudio, Lone, Strict
from tests.support.rig import Rig
from tests.support.tampering import overwrite
from tests.support.waiting import wait_for
from tests.support.web import fetch


class Failure(NamedTuple):
    name: str
    table: type
    part: str
    statuses: list[str]  # one of these shows in health; none if the table mends itself
    alert: str
    cause: Callable


FAILURES = []


def fails(part, statuses="", alert="", *, on=Lone, ways=("",)):
    def add(cause):
        for way in ways:
            name = f"{part} {cause.__name__} {way}".strip().replace("_", "-").replace(" ", "-")
            arguments = [way] if way else []
            caused = lambda table, arguments=arguments: contextmanager(cause)(table, *arguments)  # noqa: E731
            FAILURES.append(Failure(name, on, part, statuses.split(), alert, caused))

    return add


@fails("scanner", "down", "Scanner")
def unplugged(table):
    table.rig.line.unplug()
    yield
    table.rig.line.plug()


@fails("scanner", "undecodable", "Scanner", ways=["another-device", "wrong-speed"])
def sends_junk(table, way):
    time.sleep(2 * NO_CODE_SECONDS)  # or it would pass for the last frame's damaged copies
    table.rig.line.write(b"$GPGGA,123519\r\n" if way == "another-device" else b"\x80\xf8\0\xfe" * 9)
    yield
    table.rig.send(StandingBy())


def _takes_commands(table, manner):
    table.shoe.manner, table.shoe.locked = manner, True
    table.rig.send(Started())
    yield
    table.shoe.manner = "obey"
    wait_for(lambda: not table.shoe.locked)


@fails("scanner", "refusing", "Scanner")
def refuses_to_unlock(table):
    yield from _takes_commands(table, "refuse")


@fails("scanner", "silent", "Scanner")
def stops_answering(table):
    yield from _takes_commands(table, "ignore")


@fails("scanner", ways=["busy", "other-checksum"])
def is_fussy(table, manner):
    table.shoe.manner, table.shoe.locked = manner, True
    table.rig.send(Started())
    yield lambda: not table.shoe.locked
    table.shoe.manner = "obey"


@fails("workers", ways=["scanner", "broker", "requests", "display", "glance"])
def one_dies(table, name):
    table.kill_thread(name)
    yield


@fails("workers", "crashing", "Workers")
def one_keeps_dying(table):
    for _ in range(3):
        opened = table.rig.log.count("scanner ok")
        table.kill_thread("scanner")
        wait_for(lambda opened=opened: table.rig.log.count("scanner ok") > opened)
    yield
    table.restart()


@fails("table", "stuck", "Stuck")
def hangs(table):
    (table.folder / "stuck").touch()
    yield
    (table.folder / "stuck").unlink()


@fails("table", "gone", "Down")
def is_killed(table):
    table.rig.kill()
    yield
    table.start()


@fails("display", "down", "Down")
def has_its_port_taken(table):
    table.rig.stop()
    with socket.socket() as other:
        other.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        other.bind(("127.0.0.1", table.rig.settings["display"]["port"]))
        other.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 0)
        table.start()
        yield


@fails("broker", "down", "Broker")
def stops(table):
    table.rig.broker.stop()
    yield
    table.rig.broker.start()


@fails("broker", "down unacknowledged", "Broker")
def freezes(table):
    table.rig.broker.process.send_signal(signal.SIGSTOP)
    yield
    table.rig.broker.process.send_signal(signal.SIGCONT)


@fails("broker", "duplicate", "Broker")
def has_a_table_of_this_name(table):
    table.rig.stop()
    (table.folder / "other").mkdir()
    with closing(Rig(table.folder / "other")) as other:
        onlines = table.rig.listener.texts("status").count("online")
        other.start(wait=False, mqtt=table.rig.settings["mqtt"])
        wait_for(lambda: table.rig.listener.texts("status").count("online") > onlines)
        table.start()
        yield
        other.stop()
    table.restart()


@fails("bridge", "down", "Bridge")
def is_cut(table):
    table.rig.listener.send("bridge", "0", retain=True)  # as the table's own Mosquitto says it
    yield
    table.rig.listener.send("bridge", "1", retain=True)


@fails("terminals", "flooded", "Terminals")
def one_floods(table):
    slip = {"type": "bet", "shoe": 1, "coup": 1, "seat": 1, "bets": {"tie": 100}}
    for number in range(2000):
        table.rig.listener.send("terminal/flooder/request", slip | {"id": number})
    yield


@fails("disk", "failing", "DiskFailing")
def is_full(table):
    pid = table.rig.process.pid
    limits = resource.prlimit(pid, resource.RLIMIT_FSIZE)
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (1, limits[1]))
    table.deal()
    yield
    resource.prlimit(pid, resource.RLIMIT_FSIZE, limits)


@fails("disk", "low", "DiskLow")
def is_nearly_full(table):
    table.restart(journal={"warn_megabytes": 10**12})
    yield
    table.restart(journal={"warn_megabytes": 1})


@fails("journal", ways=["db", "db-wal", "db-lease"])
def is_deleted(table, ending):
    path = table.journal.with_suffix(f".{ending}")
    path.unlink()
    yield path.exists


@fails("journal", "damaged", "Journal", ways=["a-terminal-meets", "the-console-meets"])
def has_a_flipped_bit_that(table, way):
    wait_for(table.deal())
    first = table.rig.listener.events("result")[0]

    def flip(old, new):
        with closing(sqlite3.connect(table.journal)) as db, db:
            query = (
                "UPDATE records SET body = replace(body, ?, ?) WHERE kind = 'event' AND number = ?"
            )
            db.execute(query, (old, new, first["seq"]))

    flip("winner", "wiNner")
    if way == "a-terminal-meets":
        assert table.rig.listener.ask({"id": 1, "type": "sync", "after": 0})["reason"] == "damaged"
    else:
        assert fetch(f"{table.url}/api/coups/{first['shoe']}/{first['coup']}")[0] == 503
    wait_for(table.deal())
    yield
    flip("wiNner", "winner")
    table.restart()


@fails("journal", "damaged", "Journal")
def has_a_damaged_wal(table):
    table.restart()
    for _ in range(2):
        wait_for(table.deal())
    table.rig.kill()
    overwrite(Path(f"{table.journal}-wal"), 100, b"\xa5" * 8)
    table.start()
    yield
    table.restart()


@fails("settings", "refused restart-needed", "Settings", ways=["mistyped", "needs-a-restart"])
def are_changed(table, way):
    table.rig.configure(table={"decks": "six" if way == "mistyped" else 6})
    table.rig.process.send_signal(signal.SIGHUP)
    yield
    table.rig.configure(table={"decks": 8})
    table.rig.process.send_signal(signal.SIGHUP)


@fails("broker", on=Strict)
def loses_one_acknowledgement(table):
    table.broker.lose_acks("/state")
    table.rig.send(Started())
    wait_for(lambda: not table.broker.rules[-1].count)
    before = table.broker.retained.get("tableside/t1/state")
    table.deal()
    yield lambda: table.broker.retained.get("tableside/t1/state") != before


def _answers(table, code):
    table.broker.refuse("/event", code, inf)
    table.deal()
    yield
    table.broker.mend()


@fails("broker", "unacknowledged down", "Broker", on=Strict)
def acknowledges_no_event(table):
    yield from _answers(table, None)


@fails("broker", "quota", "Broker", on=Strict)
def is_over_its_quota(table):
    yield from _answers(table, 0x97)


@fails("broker", "denied", "Broker", on=Strict)
def denies_a_topic(table):
    yield from _answers(table, 0x87)


@fails("broker", "rejected", "Broker", on=Strict)
def rejects_a_message(table):
    yield from _answers(table, 0x99)


def _films(table, fault):
    fault()
    yield
    table.camera.mend()


@fails("camera", "absent", "Camera", on=Filmed)
def is_unplugged(table):
    yield from _films(table, table.camera.unplug)


@fails("camera", "frozen", "Camera", on=Filmed)
def repeats_one_picture(table):
    yield from _films(table, table.camera.freeze)


@fails("camera", "dark", "Camera", on=Filmed)
def loses_its_light(table):
    yield from _films(table, table.camera.darken)


@fails("camera", "blurred", "Camera", on=Filmed)
def loses_its_focus(table):
    yield from _films(table, table.camera.blur)


@fails("camera", "moved", "Camera", on=Filmed)
def is_knocked_aside(table):
    yield from _films(table, lambda: table.camera.nudge(400, 200, 20))


@fails("camera", on=Filmed, ways=["dies", "hangs"])
def process(table, way):
    threads = Path(f"/proc/{table.rig.process.pid}/task").glob("*/children")
    (pid,) = (int(child) for thread in threads for child in thread.read_text().split())
    os.kill(pid, signal.SIGKILL if way == "dies" else signal.SIGSTOP)
    wait_for(lambda: table.health()["camera"] != "ok")
    yield


@fails("spare", "missing", "Spare", on=InStudio)
def dies(table):
    wait_for(lambda: table.health()["spare"] == "ok")
    table.pair.spare.stop(signal.SIGKILL)
    yield
    table.pair.spare.start()


@fails("studio", "down", "Studio", on=InStudio)
def is_cut_off(table):
    for machine in (table.pair.spare, table.pair.holder):
        machine.to_database.clear()
    yield
    table.pair.holder.plug()
    wait_for(lambda: table.health().get("studio") == "ok")
    table.pair.spare.plug()
