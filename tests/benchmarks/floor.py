"""The least that any controller must do: read a frame, commit it, publish it.

python -m tests.benchmarks.floor PORT DATABASE BROKER_PORT [STUDIO_URL]
"""

import socket
import sqlite3
import sys

import psycopg
import serial
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion


def main(device, database, broker_port, studio_url=None):
    db = sqlite3.connect(database, isolation_level=None)
    db.execute("PRAGMA journal_mode = WAL")
    db.execute("PRAGMA synchronous = FULL")
    db.execute("CREATE TABLE frames (frame BLOB)")
    if studio := studio_url and psycopg.connect(studio_url, autocommit=True, prepare_threshold=0):
        studio.execute("CREATE TABLE frames (id bigserial PRIMARY KEY, frame bytea)")
    port = serial.Serial(device)
    client = Client(CallbackAPIVersion.VERSION2)
    client.on_socket_open = lambda _, __, s: s.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    client.connect("127.0.0.1", int(broker_port))
    client.loop_start()
    client.publish("tableside/floor/status", "online", qos=1)
    frame = b""
    while True:
        frame += port.read(port.in_waiting or 1)
        if frame[-3:-2] == b"\x03":
            db.execute("INSERT INTO frames VALUES (?)", (frame,))
            if studio:
                studio.execute("INSERT INTO frames (frame) VALUES (%s)", (frame,))
            client.publish("tableside/floor/event", f'{{"type":"result","raw":"{frame.hex()}"}}', 1)
            frame = b""


if __name__ == "__main__":
    main(*sys.argv[1:])
