"""One terminal gone wrong: it sends requests as fast as a test's own broker will take them.

It writes ready-made packets, so it is much faster than any client library.
"""

import json
import socket
import struct
import subprocess
import sys
import threading
import time
from contextlib import suppress

from tests.support.shared import ROOT

MOST_REQUESTS = 3_000_000
BATCH = 500


def packet(first, *parts):
    body, head = b"".join(parts), bytearray([first])
    size = len(body)
    while size > 127:
        head.append(size & 127 | 128)
        size >>= 7
    return bytes([*head, size]) + body


def text(value):
    return struct.pack("!H", len(value.encode())) + value.encode()


def connect_packet(name, password=None):
    flags, login = (0xC2, text(name) + text(password)) if password else (0x02, b"")
    return packet(0x10, text("MQTT"), bytes([4, flags, 0, 0]), text(name), login)


def publish_packet(topic, payload, number=0):
    """QoS 1 if it has a number."""
    numbered = struct.pack("!H", number) if number else b""
    return packet(0x32 if number else 0x30, text(topic), numbered, payload)


def request(kind, number):
    bet = {"id": number, "type": "bet", "shoe": 1, "coup": 1, "seat": 1, "bets": {"tie": 100}}
    return {
        "bets": json.dumps(bet),
        "syncs": json.dumps({"id": number, "type": "sync", "after": 0}),
        "junk": "{" * 50,
        "large": " " * 20_000,
    }[kind].encode()


def start(port, seconds, kind="bets", qos=1):
    """Returns once the flood has begun. When it ends, the process prints how many it sent."""
    command = [sys.executable, "-m", __name__, *map(str, (port, seconds, kind, qos))]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=ROOT)
    assert process.stdout.readline() == "flooding\n"
    return process


def _discard(connection):
    with suppress(OSError):
        while connection.recv(1 << 16):
            pass


def main(port, seconds, kind, qos):
    topic = "tableside/t1/terminal/flooder/request"
    numbers = range(1, BATCH + 1)
    batch = b"".join(publish_packet(topic, request(kind, n), n * int(qos)) for n in numbers)
    connection = socket.create_connection(("127.0.0.1", int(port)), timeout=30)
    connection.sendall(connect_packet("flooder"))
    threading.Thread(target=_discard, args=(connection,), daemon=True).start()
    print("flooding", flush=True)
    sent, deadline = 0, time.monotonic() + float(seconds)
    while sent < MOST_REQUESTS and time.monotonic() < deadline:
        connection.sendall(batch)
        sent += BATCH
    print(sent)


if __name__ == "__main__":
    main(*sys.argv[1:])
