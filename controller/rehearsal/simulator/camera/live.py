"""A network camera over a simulated table, dealt to by whoever holds it."""

import contextlib
import socket
import threading
import time
from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Self

import cv2

from controller.game.cards import Card
from controller.game.tableau import Slot
from controller.rehearsal.simulator.camera import film
from controller.rehearsal.simulator.camera.studio import Decor, Laid, Scene, Studio

SHOTS_KEPT = 4  # of a still scene, sent in turn, so that it costs nothing to render


class SimulatedCamera:
    """Serves Motion JPEG on loopback. No method waits: the dealer's moves are queued and played
    in order, each followed by a pause. `wait` returns once they have all been played.
    """

    def __init__(
        self, folder: Path, *, seed: int = 0, hands: bool = True, decor: Decor | None = None
    ) -> None:
        self._studio = Studio(seed, decor)
        self.profile = folder / "profile"
        self._studio.write_profile(self.profile)
        self._hands = hands
        self._table: dict[Slot, Laid] = {}
        self._scenes: deque[Scene] = deque()
        self._faults = Scene()
        self._frozen = self._unplugged = False
        self._played = threading.Condition()
        self._closing = threading.Event()
        self._viewers: list[socket.socket] = []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._listener.setblocking(False)
        self.source = f"tcp://127.0.0.1:{self._listener.getsockname()[1]}"
        self._thread = threading.Thread(target=self._broadcast, daemon=True)
        self._thread.start()

    def place(self, slot: Slot, card: Card, face_down: bool = False) -> None:
        self._table.pop(slot, None)
        others = list(self._table.values())
        self._table[slot] = self._studio.lay(slot, card, face_down)
        self._play(film.reach(others, self._table[slot]))

    def turn(self, slot: Slot) -> None:
        laid = self._table.pop(slot)
        others = list(self._table.values())
        self._table[slot] = replace(laid, face_down=False)
        self._play(film.turn(others, laid))

    def remove(self, slot: Slot) -> None:
        laid = self._table.pop(slot)
        self._play(reversed(list(film.reach(list(self._table.values()), laid))))

    def clear(self) -> None:
        cards = list(self._table.values())
        self._table.clear()
        self._play(film.sweep(cards))

    def wait(self, timeout: float | None = None) -> bool:
        with self._played:
            return self._played.wait_for(lambda: not self._scenes, timeout)

    def freeze(self) -> None:
        self._frozen = True

    def unplug(self) -> None:
        self._unplugged = True

    def darken(self) -> None:
        self._faults = replace(self._faults, light=0.15)

    def blur(self) -> None:
        self._faults = replace(self._faults, blur=4.0)

    def nudge(self, right: float = 24, down: float = -14, degrees: float = 1.5) -> None:
        """In pixels. The default leaves the markers in view."""
        self._faults = replace(self._faults, nudge=(right, down, degrees))

    def mend(self) -> None:
        """Undo every fault."""
        self._faults = Scene()
        self._frozen = self._unplugged = False

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
        for connection in (self._listener, *self._viewers):
            connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _play(self, move: Iterable[Scene]) -> None:
        with self._played:
            self._scenes.extend(move if self._hands else ())
            self._scenes.extend(film.pause(self._table.values()))

    def _broadcast(self) -> None:
        dealt = shown = Scene()
        shots: deque[bytes] = deque()
        due = time.monotonic()
        while not self._closing.wait(due - time.monotonic()):
            due = max(due + 1 / film.RATE, time.monotonic())
            with self._played:
                dealt = self._scenes.popleft() if self._scenes else dealt
                self._played.notify_all()
            if not (self._frozen and shots):
                scene = replace(self._faults, cards=dealt.cards, hand=dealt.hand)
                if scene != shown:
                    shown = scene
                    shots.clear()
                if len(shots) < SHOTS_KEPT:
                    shots.appendleft(self._part(scene))
                else:
                    shots.rotate()
            self._send(shots[0])

    def _part(self, scene: Scene) -> bytes:
        jpeg = cv2.imencode(".jpg", self._studio.shoot(scene), [cv2.IMWRITE_JPEG_QUALITY, 80])[1]
        head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
        return head.encode() + jpeg.tobytes() + b"\r\n"

    def _send(self, part: bytes) -> None:
        with contextlib.suppress(BlockingIOError):
            self._viewers.append(self._listener.accept()[0])
            self._viewers[-1].settimeout(1.0)
        for viewer in list(self._viewers):
            if not self._unplugged:
                with contextlib.suppress(OSError):
                    viewer.sendall(part)
                    continue
            self._viewers.remove(viewer)
            viewer.close()
