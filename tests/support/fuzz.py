"""Seeded mutation of good input, under caps on memory and time.

    python -m tests.support.fuzz ROUNDS [SEED]

A reader may refuse its input with a message. Any exception is a failure, and the input
that caused it is left in a file.
"""

import csv
import io
import json
import resource
import shutil
import signal
import sys
import tempfile
import zipfile
from contextlib import redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from random import Random

import openpyxl
import typer

from controller.cli.commands.replay import replay
from controller.mqtt.admission import Gate
from controller.samples import SAMPLES
from firmware_protocol import PROTOCOLS
from firmware_protocol.messages import Read
from tests.support.coups import NATURAL, SIX_CARDS, shoe_messages

MOST_BYTES = 1 << 30
MOST_SECONDS = 5  # of CPU, for any one input

_AWKWARD = [
    b"\0", b"\xff", b"\r", b"\n", b'"', b",", b";", b"\t", b"#", b"[", b"{", b"null", b"-1",
    b"1e999", b"9" * 5000, b"[" * 5000, b"\\ud800", b"burn:", b"CUT", b"0", b"\x05", b"\x03",
    "²♥".encode(),
]  # fmt: skip


def mutated(data, chance):
    data = bytearray(data)
    for _ in range(chance.choice([1, 1, 2, 8])):
        at, length = chance.randrange(len(data) + 1), chance.choice([0, 1, 1, 2, 8, 64])
        source = chance.randrange(len(data) + 1)
        data[at : at + length] = chance.choice(
            [b"", chance.randbytes(1), chance.choice(_AWKWARD), data[source : source + 40] * 3]
        )
    return bytes(data)


def wire(protocol):
    encoder = PROTOCOLS[protocol].encoder()
    messages = [
        *shoe_messages(SIX_CARDS, True),
        *shoe_messages(NATURAL),
        *map(Read, NATURAL.split()),
    ]
    return b"".join(copy for message in messages for copy in encoder.encode(message))


def workbook(table, chance):
    """Mutating the zip would only try its checksums, so one part inside it is mutated."""
    book, saved, changed = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    for row in csv.reader(table.decode().splitlines()):
        book.active.append(row)
    book.save(saved)
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(changed, "w") as new:
        victim = chance.choice([name for name in old.namelist() if name.startswith("xl/")])
        for name in old.namelist():
            new.writestr(
                name, mutated(old.read(name), chance) if name == victim else old.read(name)
            )
    return changed.getvalue()


def recordings(chance):
    def opening(name):
        return b"".join((SAMPLES / name).read_bytes().splitlines(keepends=True)[:14])

    result = {"type": "result", "player": ["9S", "KH"], "banker": ["2D", "3C"], "winner": "player"}
    for name, data in {
        "a.shoe": opening("eight_decks.shoe"),
        "a.csv": opening("two_shoes.csv"),
        "a.capture": opening("mishaps.capture"),
        "a.bin": wire("angel-eye"),
        "a.hex": wire("angel-eye").hex(" ").encode(),
        "a.jsonl": f"{json.dumps(result)}\n".encode() * 3,
        "a.json": json.dumps([result] * 3, indent=1).encode(),
    }.items():
        yield name, mutated(data, chance)
    if chance.random() < 0.2:
        yield "a.xlsx", workbook(opening("two_shoes.csv"), chance)


def one_round(folder, chance):
    for protocol, device in PROTOCOLS.items():
        device.decoder().feed(given(folder / protocol, mutated(wire(protocol), chance)))
    bet = {"id": "a", "type": "bet", "shoe": 1, "coup": 7, "seat": 1, "bets": {"tie": 100}}
    for request in (bet, {"id": 1, "type": "sync", "after": 40}):
        Gate(100).admit(
            "a", given(folder / "request", mutated(json.dumps(request).encode(), chance)), 0
        )
    for name, data in recordings(chance):
        given(folder / name, data)
        with suppress(typer.Exit), redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            replay([folder / name])


def given(path, data):
    for old in path.parent.iterdir():
        old.unlink()
    path.write_bytes(data)
    signal.setitimer(signal.ITIMER_PROF, MOST_SECONDS)
    return data


def main(rounds, seed=0):
    resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))
    folder = Path(tempfile.mkdtemp(prefix="tableside-fuzz-"))
    print(f"if an input fails, it is left in {folder}", flush=True)
    chance = Random(seed)
    for _ in range(rounds):
        one_round(folder, chance)
    shutil.rmtree(folder)
    print(f"{rounds} rounds: no crash")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
