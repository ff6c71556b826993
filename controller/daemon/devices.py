"""The scanner and the camera, as the daemon drives them."""

from collections.abc import Sequence

from controller.config import Settings
from controller.daemon.commits import Done
from controller.daemon.health import Checked, Condition
from controller.daemon.inbox import Inbox, now
from controller.devices.camera.supervisor import Camera
from controller.devices.scanner.codes import load_codes
from controller.devices.scanner.commands import Commands
from controller.devices.scanner.link import Link
from controller.devices.scanner.reception import Silence
from controller.table import State
from controller.table.facts import Result
from controller.table.inputs import Action
from firmware_protocol import PROTOCOLS


class Scanner:
    def __init__(self, settings: Settings, port: str, inbox: Inbox) -> None:
        scanner = settings.scanner
        device = PROTOCOLS[scanner.protocol]
        baud = scanner.baud or device.baud
        self.decoder = device.decoder(load_codes(scanner.codes) if scanner.codes else None)
        self.line = f"{scanner.protocol} at {baud} baud"

        def on_link(up: bool, detail: str) -> None:
            inbox.put(Checked("scanner", Condition("ok" if up else "down", detail)))

        def on_silence(seconds: float) -> None:
            inbox.put(Silence(seconds))

        self.link = Link(port, baud, inbox.put_bytes_and_wait, on_link, on_silence)
        inbox.scanner_has_unread = self.link.has_unread
        self.commands = Commands(locks=scanner.lock and device.follows_game)
        self._errors: tuple[int, ...] = ()

    def command(self, state: State, done: Sequence[Done]) -> None:
        """Send the shoe what the settings allow, and nothing otherwise."""
        for outcome in done:
            action = outcome.given
            if isinstance(action, Action) and action.name == "clear-error" and not outcome.declined:
                self.commands.clear(self._errors)
        self._errors = state.scanner.errors
        # With no timer the first card closes betting, so a locked shoe would stop the game.
        wanted = state.phase == "betting" and state.timer is not None
        self.commands.want(locked=wanted)
        if command := self.commands.to_send(now().steady_ms):
            self.link.write(command)


def new_camera(settings: Settings, source: str, inbox: Inbox) -> Camera:
    camera = settings.camera
    return Camera(
        source,
        camera.profile,
        camera.pictures,
        camera.pictures_megabytes << 20,
        camera.learn,
        inbox.put,
        lambda status: inbox.put(Checked("camera", Condition(status))),
    )


def teach(camera: Camera, state: State, done: Sequence[Done]) -> None:
    """Only a coup that went without a hitch is sure to have each card in its own box."""
    last = state.last
    ended = any(isinstance(entry.fact, Result) for outcome in done for entry in outcome.entries)
    if ended and last and not last.doubts and state.sight.felt == "stale":
        for slot, place in last.cards.items():
            if place.scanned:
                camera.teach(slot, place.scanned)
