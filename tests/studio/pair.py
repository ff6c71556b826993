"""A table and its spare: two real daemons, with one scanner, broker and database between them."""

import json
import shutil
import signal
import socket
import subprocess
import threading
from contextlib import ExitStack, closing, suppress
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from controller.studio.connecting import parameters
from firmware_protocol import PROTOCOLS
from tests.support.broker import Listener, Mosquitto
from tests.support.coups import shoe_messages
from tests.support.rig import TABLESIDE, toml
from tests.support.waiting import free_port, wait_for


def _serve(server, accepted):
    def accept():
        with suppress(OSError):
            while True:
                accepted(server.accept()[0])

    threading.Thread(target=accept, daemon=True).start()


def _hang_up(*ends):
    for end in ends:
        with suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)
        end.close()


class Cable:
    """To a local port. While `whole` is clear nothing passes, not even a hang-up; then all does."""

    def __init__(self, far_port, whole):
        self.port, self._far_port, self._whole = free_port(), far_port, whole
        self._server = socket.create_server(("127.0.0.1", self.port))
        _serve(self._server, lambda near: self._start(self._join, near))

    def _start(self, task, *ends):
        threading.Thread(target=task, args=ends, daemon=True).start()

    def _join(self, near):
        self._whole.wait()
        try:
            far = socket.create_connection(("127.0.0.1", self._far_port))
        except OSError:
            _hang_up(near)
            return
        for end in (near, far):
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._start(self._carry, far, near)
        self._carry(near, far)

    def _carry(self, source, sink):
        with suppress(OSError):
            while data := source.recv(65_536):
                self._whole.wait()
                sink.sendall(data)
        self._whole.wait()
        _hang_up(source, sink)

    def close(self):
        _hang_up(self._server)


class SerialServer:
    """The scanner's bytes go to whoever connected last."""

    def __init__(self):
        self.port, self.clients = free_port(), []
        self._server = socket.create_server(("127.0.0.1", self.port))
        self._encoder = PROTOCOLS["angel-eye"].encoder()
        _serve(self._server, self.clients.append)

    def send(self, *messages):
        data = b"".join(copy for message in messages for copy in self._encoder.encode(message))
        with suppress(OSError):
            self.clients[-1].sendall(data)

    def close(self):
        _hang_up(self._server, *self.clients)


class Machine:
    def __init__(self, pair, name):
        self.pair, self.folder, self.process = pair, pair.folder / name, None
        self.config, self._log = self.folder / "table.toml", pair.folder / f"{name}.log"
        self.to_broker, self.to_database = threading.Event(), threading.Event()
        self.plug()
        given = parameters(pair.url)
        broker = Cable(pair.broker.port, self.to_broker)
        databases = [Cable(int(port), self.to_database) for port in given["port"].split(",")]
        self._cables = [broker, *databases]
        hosts = ",".join(f"127.0.0.1:{cable.port}" for cable in databases)
        user = ":".join(filter(None, [given["user"], given.get("password")]))
        self.settings = {
            "table": {"id": "t1", "betting_seconds": 0, "result_seconds": 0},
            "scanner": {"port": f"socket://127.0.0.1:{pair.scanner.port}", "protocol": "angel-eye"},
            "mqtt": {"port": broker.port},
            "display": {"port": free_port()},
            "studio": {"database": f"postgresql://{user}@{hosts}/{given['dbname']}"},
        }
        self.url = f"http://127.0.0.1:{self.settings['display']['port']}"

    @property
    def log(self):
        return self._log.read_text()

    def plug(self):
        self.to_broker.set()
        self.to_database.set()

    def start(self):
        self.folder.mkdir(exist_ok=True)
        self.config.write_text("".join(f"{k} = {toml(v)}\n" for k, v in self.settings.items()))
        with self._log.open("a") as log:
            command = [*TABLESIDE, "run", "--config", self.config]
            self.process = subprocess.Popen(command, stderr=log)
        return self

    def state(self):
        """As its pages have it; `{}` while they do not answer."""
        assert self.process.poll() is None, self.log
        with suppress(OSError), urlopen(f"{self.url}/api/state", timeout=5) as response:
            return json.load(response)
        return {}

    def wait_state(self, condition):
        return wait_for(
            lambda: (state := self.state()) and condition(state) and state,
            lambda: f"another state than {self.state()}; {self.log[-2000:]}",
        )

    def wait_studio(self, status):
        return self.wait_state(lambda state: state["health"]["studio"]["status"] == status)

    def act(self, name, state, **details):
        """Press a button on the screen that shows `state`. Says whether the table took it."""
        meant = {"shoe": state["shoe"], "coup": state["coup"]}
        body = json.dumps(meant | {"version": state["console"]["version"]} | details).encode()
        headers = {"Content-Type": "application/json"}
        try:
            urlopen(Request(f"{self.url}/api/actions/{name}", body, headers)).close()
        except HTTPError as refusal:
            refusal.close()
            return False
        return True

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.process.wait(30)

    def destroy(self):
        self.stop(signal.SIGKILL)
        shutil.rmtree(self.folder)

    def close(self):
        if self.process:
            self.stop(signal.SIGKILL)
        self.plug()
        for cable in self._cables:
            cable.close()


class Pair(ExitStack):
    """Each machine reaches the broker and the database by cables of its own."""

    def __init__(self, folder, url):
        super().__init__()
        self.folder, self.url = folder, url
        self.broker = self.enter_context(closing(Mosquitto(folder))).start()
        self.listener = self.enter_context(closing(Listener(self.broker.port)))
        self.scanner = self.enter_context(closing(SerialServer()))
        self.holder, self.spare = (self.enter_context(closing(Machine(self, n))) for n in "ab")

    def start(self, spare=True):
        self.holder.start()
        self.listener.wait_state(lambda state: state["phase"] == "betting")
        if spare:
            self.spare.start().wait_studio("standing-by")
        return self

    def deal(self, cards):
        self.scanner.send(*shoe_messages(cards))

    def wait_takeover(self):
        """Until the spare has said `online`, and has the scanner."""
        run = self.spare.wait_state(lambda state: "standby" not in state)["run"]
        self.listener.wait_state(
            lambda state: state["run"] == run and state["health"]["scanner"]["status"] == "ok"
        )
        wait_for(lambda: self.listener.texts("status")[-1] == "online")
        self.holder, self.spare = self.spare, self.holder
