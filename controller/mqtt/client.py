"""A paho client, set up as the settings say."""

import socket
import ssl
from typing import Any

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion, MQTTProtocolVersion

from controller.config.sections import MqttSettings
from controller.errors import CannotRun

CONNECT_SECONDS = 2


def tls_context(settings: MqttSettings) -> ssl.SSLContext | None:
    if not (settings.tls or settings.ca_file or settings.cert_file):
        return None
    key = "ca_file"
    try:
        context = ssl.create_default_context(cafile=settings.ca_file)
        key = "cert_file"
        if settings.cert_file:
            context.load_cert_chain(settings.cert_file, settings.key_file, password="")
    except OSError as error:
        raise CannotRun(f"mqtt.{key}: cannot use {getattr(settings, key)}: {error}") from error
    return context


def new_client(
    settings: MqttSettings,
    client_id: str = "",
    *,
    protocol: MQTTProtocolVersion = MQTTProtocolVersion.MQTTv311,
    reconnect: bool = True,
) -> Client:
    client = Client(
        CallbackAPIVersion.VERSION2, client_id, protocol=protocol, reconnect_on_failure=reconnect
    )
    client.reconnect_delay_set(1, 2)
    client.connect_timeout = CONNECT_SECONDS
    client.on_socket_open = _no_delay
    if settings.username is not None:
        client.username_pw_set(settings.username, settings.password)
    if context := tls_context(settings):
        client.tls_set_context(context)
    return client


def _no_delay(client: Client, userdata: None, connection: Any) -> None:
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
