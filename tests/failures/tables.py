"""Real daemons to break, each with its console open in a browser."""

import json
import os
import select
import sys
import threading
from contextlib import ExitStack, closing, suppress
from http.client import HTTPException

from controller.rehearsal.simulator.camera import SimulatedCamera
from controller.rehearsal.simulator.manners import Manners
from tests.mqtt.strict import StrictBroker
from tests.studio.pair import Pair
from tests.support.coups import drawn_order, shuffled_coups
from tests.support.rig import Rig
from tests.support.shared import ROOT
from tests.support.waiting import wait_for
from tests.support.web import fetch

MORTAL = [sys.executable, str(ROOT / "tests/failures/mortal.py")]


class Table(ExitStack):
    url = console = None

    def _get(self, path):
        with suppress(OSError, HTTPException):
            return fetch(f"{self.url}/{path}")[1].decode()
        return None

    def metrics(self):
        return self._get("metrics")

    def health(self):
        """Each part's status, and that of the table itself."""
        if (text := self._get("healthz")) is None:
            return {"table": "gone"}
        body = json.loads(text)
        return {"table": body["table"]} | {k: v["status"] for k, v in body["health"].items()}

    def is_well(self):
        return set(self.health().values()) <= {"ok", "none"}


class Lone(Table):
    """An Angel Eye that answers commands, and Mosquitto."""

    def __init__(self, folder, _):
        super().__init__()
        self.rig = rig = self.enter_context(closing(Rig(folder)))
        self.url, self.folder, self.journal = rig.url, folder, folder / "table.db"
        self.shoe, self._coups = Manners(), shuffled_coups(1, 60)
        self._closing = threading.Event()
        answering = threading.Thread(target=self._answer)
        answering.start()
        self.callback(answering.join)
        self.callback(self._closing.set)
        rig.configure(scanner={"lock": True}, journal={"warn_megabytes": 1}, **self.settings())
        self.start()

    def settings(self):
        return {}

    def _answer(self):
        while not self._closing.wait(0.05):
            with suppress(OSError, TypeError):  # unplugged, or not open
                if select.select([self.rig.line.far], [], [], 0)[0]:
                    self.rig.line.write(self.shoe.hear(os.read(self.rig.line.far, 99)))

    def start(self):
        self.rig.start_unheard(command=MORTAL, env={"FAULTS": str(self.folder)})

    def restart(self, **sections):
        self.rig.stop()
        self.rig.configure(**sections)
        self.start()

    def kill_thread(self, name):
        deaths = self.rig.log.count("thread died")
        (self.folder / f"kill-{name}").touch()
        wait_for(lambda: self.rig.log.count("thread died") > deaths, f"{name} to die")

    def deal(self):
        """Gives a function that says whether the result has reached the broker."""
        self.rig.deal(cards := next(self._coups))
        return lambda: cards in map(drawn_order, self.rig.listener.events("result"))


class Strict(Lone):
    """A broker that misbehaves when it is told to."""

    def settings(self):
        self.broker = self.enter_context(closing(StrictBroker().start()))
        return {"mqtt": {"port": self.broker.port}}


class Filmed(Lone):
    def settings(self):
        self.camera = self.enter_context(SimulatedCamera(self.folder, hands=False))
        return {"camera": {"source": self.camera.source, "profile": self.camera.profile}}


class InStudio(Table):
    def __init__(self, folder, fixture):
        super().__init__()
        self.pair = self.enter_context(Pair(folder, fixture("postgres").new_studio())).start()
        self.url = self.pair.holder.url
