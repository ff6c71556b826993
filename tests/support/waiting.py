import contextlib
import itertools
import os
import socket
import time

# Below the range that the kernel gives to connections, and a block for each process, so that
# nobody takes a port between its choice and its use, or while its server restarts.
_FIRST_PORT = 10_000 + os.getpid() % 44 * 500
_PORTS = itertools.cycle(range(_FIRST_PORT, _FIRST_PORT + 500))


def wait_for(condition, what="a condition", timeout=30, pause=0.005):
    """Give the condition's first true value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, (
            f"timed out waiting for {what() if callable(what) else what}"
        )
        time.sleep(pause)
    return value


def free_port():
    for port in itertools.islice(_PORTS, 500):
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.bind(("127.0.0.1", port))
            return port
    raise OSError("no port is free")


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
