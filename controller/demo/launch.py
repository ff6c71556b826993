"""Putting the demo's parts up, and taking them down."""

import asyncio
import json
import logging
import signal
import socket
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import aiohttp
from amqtt.broker import Broker as EmbeddedBroker

from controller.demo.dealer import Dealer
from controller.demo.page import demo_app
from controller.errors import CannotRun
from controller.rehearsal.simulator.ports import Terminal
from controller.terminal import Broker
from controller.web.common.server import HOST, listen, serving, stop_signal
from controller.web.pit.server import pit_app
from controller.web.terminal.server import terminal_app

if TYPE_CHECKING:
    from controller.rehearsal.simulator.camera.live import SimulatedCamera

TABLE = "demo"
USUAL_PORTS = {"broker": 1883, "console": 8080, "demo": 8081, "terminal": 8082, "pit": 8083}
BETTING_SECONDS = 8
LEAST_BETTING_SECONDS = 4  # at any speed, so that a person can bet
RESULT_SECONDS = 4


async def run_demo(*, with_camera: bool, by_hand: bool, speed: float = 1) -> None:
    """Until Ctrl-C or SIGTERM."""
    logging.getLogger("amqtt").setLevel(logging.CRITICAL)
    logging.getLogger("transitions").setLevel(logging.CRITICAL)
    stop = stop_signal(signal.SIGHUP)

    ports = _free_ports()
    urls = {name: f"http://{HOST}:{port}/" for name, port in ports.items() if name != "broker"}
    urls |= {page: urls["console"] + page for page in ("scoreboard", "overlay")}
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="tableside-demo-")))
        shoe = stack.enter_context(Terminal(folder / "shoe"))
        camera = stack.enter_context(_camera(folder)) if with_camera else None
        config = folder / "table.toml"
        config.write_text(_settings(ports, camera, speed), encoding="utf-8")
        await stack.enter_async_context(_broker(ports["broker"]))
        daemon = await stack.enter_async_context(_daemon(config))

        dealer = Dealer(shoe, camera, by_hand=by_hand, speed=speed)
        broker = Broker(port=ports["broker"])
        for page, app in (
            ("demo", demo_app(dealer, camera, urls)),
            ("terminal", terminal_app(broker, name="visitor", tables=[])),
            ("pit", pit_app(broker)),
        ):
            listener = listen(ports[page], advice="start the demo again")
            await stack.enter_async_context(serving(app, listener, shutdown_seconds=0.1))

        async def deal() -> None:
            while not dealer.table:
                await asyncio.sleep(0.05)
            _announce(urls, ports["broker"], config)
            await dealer.run()

        jobs = (stop.wait(), daemon.wait(), _follow(urls["console"], dealer), deal())
        tasks = [asyncio.ensure_future(job) for job in jobs]
        done, pending = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in pending:
            task.cancel()
        for task in done:
            task.result()
        if not stop.is_set():
            raise CannotRun(f"the table's daemon stopped, with status {daemon.returncode}")


def _free_ports() -> dict[str, int]:
    """Every probe stays open to the end, so that no two get the same port."""
    probes = {}
    for name, usual in USUAL_PORTS.items():
        try:
            probes[name] = socket.create_server((HOST, usual))
        except OSError:
            probes[name] = socket.create_server((HOST, 0))
    ports = {name: probe.getsockname()[1] for name, probe in probes.items()}
    for probe in probes.values():
        probe.close()
    return ports


def _camera(folder: Path) -> "SimulatedCamera":
    from controller.rehearsal.simulator.camera.live import SimulatedCamera  # brings in OpenCV

    return SimulatedCamera(folder)


def _settings(ports: dict[str, int], camera: "SimulatedCamera | None", speed: float) -> str:
    betting = max(BETTING_SECONDS / speed, LEAST_BETTING_SECONDS)
    lines = [
        f'table = {{ id = "{TABLE}", betting_seconds = {betting}, '
        f"result_seconds = {RESULT_SECONDS / speed} }}",
        'scanner.port = "shoe"',
        f"mqtt.port = {ports['broker']}",
        f"display.port = {ports['console']}",
    ]
    if camera:
        lines.append(f"camera.source = {json.dumps(camera.source)}")
        lines.append(f"camera.profile = {json.dumps(str(camera.profile), ensure_ascii=False)}")
    return "\n".join(lines) + "\n"


@asynccontextmanager
async def _broker(port: int) -> AsyncIterator[None]:
    broker = EmbeddedBroker(
        {
            "listeners": {"default": {"type": "tcp", "bind": f"{HOST}:{port}"}},
            "plugins": {
                "amqtt.plugins.authentication.AnonymousAuthPlugin": {"allow_anonymous": True}
            },
        }
    )
    await broker.start()
    try:
        yield
    finally:
        with suppress(TimeoutError):
            await asyncio.wait_for(broker.shutdown(), 2)


@asynccontextmanager
async def _daemon(config: Path) -> AsyncIterator[asyncio.subprocess.Process]:
    command = (sys.executable, "-P", "-m", "controller", "run", "--config", str(config))
    daemon = await asyncio.create_subprocess_exec(*command)
    try:
        yield daemon
    finally:
        with suppress(ProcessLookupError):
            daemon.terminate()
        await daemon.wait()


async def _follow(console: str, dealer: Dealer) -> None:
    """The dealer watches the console, as a real one does."""
    async with aiohttp.ClientSession() as http:
        while True:
            with suppress(aiohttp.ClientError):
                async with http.ws_connect(console + "ws") as feed:
                    async for message in feed:
                        dealer.table = message.json().get("state", dealer.table)
            await asyncio.sleep(0.1)


def _announce(urls: dict[str, str], broker_port: int, config: Path) -> None:
    print(
        f"""
A simulated table is running. Ctrl-C stops it.

  Open {urls["demo"]}

That page has every screen. For other programs:
  Dealer's console              {urls["console"]}
  Scoreboard                    {urls["scoreboard"]}
  Betting terminal (play money) {urls["terminal"]}
  Pit view                      {urls["pit"]}
  MQTT broker                   {HOST}:{broker_port}, topics tableside/{TABLE}/#
  Settings, for other commands  {config}
""",
        flush=True,
    )
