"""The real daemon, between a pseudo-terminal and Mosquitto."""

import json
import os
import select
import signal
import subprocess
import sys
import termios
import tty
from urllib.request import Request, urlopen

from controller.journal.reader import open_reader
from firmware_protocol import PROTOCOLS
from firmware_protocol.messages import Read
from tests.support.broker import Listener, Mosquitto
from tests.support.coups import shoe_messages
from tests.support.waiting import free_port, wait_for

TABLESIDE = [sys.executable, "-m", "controller"]


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml, value)) + "]"
    return json.dumps(value, default=str, ensure_ascii=False)


def tableside(*arguments, **options):
    command = [*TABLESIDE, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


class Line:
    """A pseudo-terminal behind a name that lasts, like /dev/serial/by-id.

    Like a real adapter, it keeps nothing for a reader that is away.
    """

    def __init__(self, path):
        self.path, self.recent = path, b""
        self.far = self._near = None

    def plug(self):
        self.far, near = os.openpty()
        tty.setraw(near)
        self.path.symlink_to(os.ttyname(near))
        os.close(near)

    @property
    def near(self):
        """The reader's end. From its first use the port stays open, so it keeps its bytes."""
        if self._near is None:
            self._near = os.open(self.path, os.O_RDWR | os.O_NOCTTY)
        return self._near

    @property
    def has_reader(self):
        if self.far is None:
            return False
        watch = select.poll()
        watch.register(self.far, select.POLLHUP)
        return not watch.poll(0)

    def drop_unread(self):
        if self.far is not None and not self.has_reader:
            with os.fdopen(os.open(self.path, os.O_RDONLY | os.O_NOCTTY)) as near:
                termios.tcflush(near, termios.TCIFLUSH)

    def unplug(self):
        if self.far is not None:
            self.path.unlink()
            os.close(self.far)
            if self._near is not None:
                os.close(self._near)
            self.far = self._near = None

    def write(self, data):
        self.recent = (self.recent + data)[-64:]
        while data and self.has_reader:
            data = data[os.write(self.far, data) :]


class Rig:
    """`rig.start(table={"decks": 6})` lays those settings over a table with no timers."""

    def __init__(self, folder):
        self.folder, self.config = folder, folder / "table.toml"
        self.broker = Mosquitto(folder).start()
        self.listener = Listener(self.broker.port)
        self.line = Line(folder / "shoe")
        self.line.plug()
        self.process = self.encoder = None
        self.settings = {
            "table": {"id": "t1", "betting_seconds": 0, "result_seconds": 0},
            "scanner": {"port": str(self.line.path), "protocol": "angel-eye"},
            "mqtt": {"port": self.broker.port},
            "display": {"port": free_port()},
        }

    @property
    def url(self):
        return f"http://127.0.0.1:{self.settings['display']['port']}"

    @property
    def log(self):
        return (self.folder / "daemon.log").read_text()

    def configure(self, **sections):
        for name, keys in sections.items():
            self.settings[name] = (
                keys if isinstance(keys, list) else self.settings.get(name, {}) | keys
            )
        self.config.write_text("".join(f"{k} = {toml(v)}\n" for k, v in self.settings.items()))
        protocol = self.settings["scanner"]["protocol"]
        if self.encoder is None and protocol in PROTOCOLS:
            self.encoder = PROTOCOLS[protocol].encoder()

    def start(self, wait=True, command=TABLESIDE, env=None, **sections):
        self.configure(**sections)
        onlines = self.listener.texts("status").count("online")
        with (self.folder / "daemon.log").open("a") as log:
            self.process = subprocess.Popen(
                [*command, "run", "--config", self.config], stderr=log, env=os.environ | (env or {})
            )

        def online():
            assert self.process.poll() is None, self.log
            return self.listener.texts("status").count("online") > onlines

        if wait:
            wait_for(online, "the table to come online")
        return self

    def start_unheard(self, **sections):
        """With no broker to say `online`. Returns once the daemon has the scanner's port open."""
        opened = self.log.count("scanner ok") if self.process else 0
        self.start(wait=False, **sections)
        wait_for(lambda: self.log.count("scanner ok") > opened, "the port to be opened")

    def wire(self, *messages):
        return b"".join(copy for message in messages for copy in self.encoder.encode(message))

    def send(self, *messages):
        self.line.write(self.wire(*messages))

    def deal(self, cards, withheld=False):
        """One whole coup, from its cards in the order drawn."""
        if self.settings["scanner"]["protocol"] == "angel-eye":
            self.send(*shoe_messages(cards, withheld))
        else:
            self.send(*map(Read, cards.split()))

    def act(self, name, **details):
        """Do what the console would, on the coup that it shows."""
        with urlopen(f"{self.url}/api/state") as response:
            state = json.load(response)
        body = json.dumps({"shoe": state["shoe"], "coup": state["coup"]} | details).encode()
        headers = {"Content-Type": "application/json"}
        urlopen(Request(f"{self.url}/api/actions/{name}", body, headers)).close()

    def drain(self):
        """Wait until the journal has the last whole frame that was written."""
        frames = PROTOCOLS["angel-eye"].decoder().feed(self.line.recent)

        def committed():
            with open_reader(self.folder / "table.db") as journal:
                return journal.mark("scanner") == frames[-1].raw

        wait_for(committed, "the daemon to catch up")

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        status = self.process.wait(30)
        self.line.drop_unread()
        return status

    def kill(self):
        self.stop(signal.SIGKILL)

    def close(self):
        if self.process:
            self.kill()
        self.listener.close()
        self.broker.close()
        self.line.unplug()
