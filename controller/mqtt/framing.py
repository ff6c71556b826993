"""A buffer between paho and its socket, which carries the bulk of the traffic itself.

Every terminal's requests come down one connection, so the only way past a flood is to discard it
faster than the broker can send it. paho cannot: it makes three system calls and several objects
for each message, and drops the connection over a property that it dislikes. So messages and their
acknowledgements are framed here, and paho keeps connecting, TLS, subscribing and keep-alive.
"""

import socket
import ssl
from collections.abc import Callable
from contextlib import suppress

READ_BYTES = 1 << 18
_PUBLISH, _PUBACK, _QOS_1, _RETAINED = 0x30, 0x40, 0x02, 0x01
_FIRST_FAILURE = 0x80  # of MQTT 5's reason codes
_QUICK_ACK = getattr(socket, "TCP_QUICKACK", None)
_NOT_NOW = (BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError)

# Takes topic, payload and the retain flag. `False` says to discard that topic for a moment.
Hear = Callable[[bytes, bytes, bool], bool]


class Wire:
    def __init__(
        self,
        connection: socket.socket,
        hear: Hear,
        acknowledged: Callable[[int, bool], None],
        *,
        properties: bool,
    ) -> None:
        """`properties` says that messages have them, as in MQTT 5."""
        self._acknowledged = acknowledged
        self._socket, self._hear, self._properties = connection, hear, properties
        self._unread, self._for_paho, self.unsent = bytearray(), bytearray(), bytearray()
        self.fileno, self.setblocking = connection.fileno, connection.setblocking
        self.setsockopt = connection.setsockopt

    def fill(self) -> bool:
        """Read what has come, and say whether that was all. Raises `OSError` at the end."""
        try:
            data = self._socket.recv(READ_BYTES)
        except _NOT_NOW:
            return True
        if not data:
            raise ConnectionError("the broker closed the connection")
        if _QUICK_ACK is not None:
            # By default Mosquitto holds each small message until the last is acknowledged by TCP.
            self._socket.setsockopt(socket.IPPROTO_TCP, _QUICK_ACK, 1)
        self._unread += data
        del self._unread[: self._sift(self._unread)]
        return False

    def _sift(self, data: bytearray) -> int:
        at, muted = 0, set[bytes]()
        while header := _length(data, at + 1):
            start, end = header
            if end > len(data):
                break
            if data[at] == _PUBACK:
                accepted = end <= start + 2 or data[start + 2] < _FIRST_FAILURE
                self._acknowledged(int.from_bytes(data[start : start + 2]), accepted)
            elif data[at] & ~_RETAINED != _PUBLISH:
                self._for_paho += data[at:end]
            else:
                after = start + 2 + int.from_bytes(data[start : start + 2])
                topic = bytes(data[start + 2 : after])
                if topic not in muted:
                    if self._properties:
                        after = (_length(data, after) or header)[1]
                    if not self._hear(topic, bytes(data[after:end]), bool(data[at] & _RETAINED)):
                        muted.add(topic)
            at = end
        return at

    def publish(self, packet_id: int, topic: bytes, payload: bytes, retain: bool) -> None:
        """At QoS 1."""
        head = len(topic).to_bytes(2) + topic + packet_id.to_bytes(2) + b"\0" * self._properties
        size = len(head) + len(payload)
        self.unsent.append(_PUBLISH | _QOS_1 | retain)
        while size > 127:
            self.unsent.append(size & 127 | 128)
            size >>= 7
        self.unsent += bytes([size]) + head + payload

    def flush(self) -> None:
        with suppress(*_NOT_NOW):
            while self.unsent:
                del self.unsent[: self._socket.send(self.unsent)]

    # The rest is what paho asks of a socket.

    def pending(self) -> int:
        return len(self._for_paho)

    def recv(self, most: int) -> bytes:
        if not self._for_paho:
            raise BlockingIOError
        data = bytes(self._for_paho[:most])
        del self._for_paho[:most]
        return data

    def send(self, data: bytes) -> int:
        self.unsent += data
        return len(data)

    def close(self) -> None:
        with suppress(OSError):
            self.flush()
        self._socket.close()


def _length(data: bytearray, at: int) -> tuple[int, int] | None:
    """The start and end of what an MQTT length at `at` counts; `None` until it has all come."""
    size = shift = 0
    while at < len(data):
        byte = data[at]
        size, at, shift = size | (byte & 127) << shift, at + 1, shift + 7
        if byte < 128:
            return at, at + size
        if shift == 28:
            raise ConnectionError("what answers there does not speak MQTT")
    return None
