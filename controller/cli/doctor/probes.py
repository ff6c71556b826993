"""The doctor's own tries of the devices. Only for a table that is not running."""

import os
import socket
import ssl
import time
from collections.abc import Iterator
from pathlib import Path

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import MQTTErrorCode
from paho.mqtt.reasoncodes import ReasonCode

from controller.cli.doctor import advice
from controller.cli.doctor.findings import Finding
from controller.cli.doctor.ports import (
    forbidden_kind,
    lasting_name,
    trouble_with,
    try_port,
)
from controller.config import Settings
from controller.config.sections import MqttSettings, ScannerSettings
from controller.devices.scanner.codes import load_codes
from controller.devices.scanner.ports import check_url
from controller.errors import CannotRun
from controller.mqtt.client import new_client
from controller.mqtt.connection import BRIDGE_DOWN

BROKER_SECONDS = 5


def probe_scanner(scanner: ScannerSettings) -> Finding:
    name = scanner.port
    if name is None or scanner.protocol == "manual":
        return Finding("scanner", "ok", "there is none; cards are keyed in or read by the camera")
    try:
        check_url(name)
        if scanner.codes:
            load_codes(scanner.codes)
    except CannotRun as error:
        return Finding("scanner", "fault", str(error), "correct it under [scanner]")
    if "://" in name and not name.startswith(("socket://", "rfc2217://")):
        return Finding("scanner", "warning", f"{name} was not tried", advice.ASK_AGAIN)
    try:
        try_port(name)
    except (OSError, UnicodeError) as error:
        return Finding("scanner", "fault", *trouble_with(name, error))
    if kind := forbidden_kind(name):
        detail = f"{name} opens here, but as installed the table's sandbox forbids {kind} ports"
        mend = f"sudo systemctl edit tableside@NAME, and add DeviceAllow=char-{kind} rw"
        return Finding("scanner", "warning", detail, mend)
    if name.startswith(("/dev/ttyUSB", "/dev/ttyACM")) and (lasting := lasting_name(name)) != name:
        detail = f"{name} opens, but its number can change"
        return Finding("scanner", "warning", detail, f'set scanner.port = "{lasting}"')
    return Finding(
        "scanner", "ok", f"{name} opens; only a drawn card shows that the cable is right"
    )


def probe_broker(mqtt: MqttSettings, table: str) -> Iterator[Finding]:
    place = f"{mqtt.host}:{mqtt.port}"
    try:
        answer, kept = _greet(mqtt, table)
    except CannotRun as error:
        yield Finding("broker", "fault", str(error), "correct that file, or its name under [mqtt]")
    except ssl.SSLError as error:
        mend = advice.broker_down(str(error))
        yield Finding("broker", "fault", f"TLS with {place} failed: {error}", mend)
    except (OSError, UnicodeError) as error:
        yield Finding("broker", "fault", f"cannot reach {place}: {error}", advice.NO_BROKER)
    else:
        if answer is None:
            detail = f"{place} did not answer as a broker"
            yield Finding("broker", "fault", detail, advice.NOT_LET_IN)
        elif answer.is_failure:
            yield Finding("broker", "fault", f"{place} refused the table: {answer}", advice.REFUSED)
        else:
            detail = f"{place} lets the table log in; the ACL is checked once the table runs"
            yield Finding("broker", "ok", detail)
        if kept.get("status") == b"online":
            detail = f"the broker says that a table named {table} is online, and this one is not"
            mend = "give each table a table.id of its own; after a power cut, just start this one"
            yield Finding("broker", "warning", detail, mend)
        if kept.get("bridge") == b"0":
            yield Finding("bridge", "fault", BRIDGE_DOWN, advice.NO_BRIDGE)
        elif kept.get("bridge") == b"1":
            yield Finding("bridge", "ok", "it reaches the central broker")


def _greet(mqtt: MqttSettings, table: str) -> tuple[ReasonCode | None, dict[str, bytes]]:
    """The broker's answer, and what it has retained of the table. No will, and an id of its own."""
    root = f"tableside/{table}/"
    topics = [root + "status", root + "bridge"]
    answer, kept = None, dict[str, bytes]()

    def on_connect(client: Client, _: None, __: object, reason: ReasonCode, ___: object) -> None:
        nonlocal answer
        answer = reason
        client.subscribe([(topic, 0) for topic in topics])

    def on_message(_: Client, __: None, message: MQTTMessage) -> None:
        kept[message.topic.removeprefix(root)] = bytes(message.payload)

    # A retained message comes before the answer to the next request.
    def on_subscribe(*_: object) -> None:
        client.unsubscribe(topics)

    def on_unsubscribe(*_: object) -> None:
        client.disconnect()

    client = new_client(mqtt, f"doctor-{os.urandom(6).hex()}", reconnect=False)
    client.on_connect, client.on_message = on_connect, on_message
    client.on_subscribe, client.on_unsubscribe = on_subscribe, on_unsubscribe
    client.connect(mqtt.host, mqtt.port, BROKER_SECONDS)
    deadline = time.monotonic() + BROKER_SECONDS
    while client.loop(0.1) == MQTTErrorCode.MQTT_ERR_SUCCESS and time.monotonic() < deadline:
        pass
    return answer, kept


def probe_display(settings: Settings) -> Finding:
    host, port = settings.display.host, settings.display.port
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host, port), family=family).close()
    except (OSError, TypeError) as error:
        detail = f"cannot serve the pages on {host}:{port}: {error}"
        return Finding("display", "fault", detail, advice.NO_PAGES)
    return Finding("display", "ok", f"{host}:{port} is free for the pages")


def probe_camera(source: str | None, profile: Path) -> Iterator[Finding]:
    if source is None:
        yield Finding("camera", "ok", "there is none")
    else:
        # OpenCV is slow to load, and a table with no camera has no need of it.
        from controller.cli.doctor.camera import look

        yield from look(source, profile)
