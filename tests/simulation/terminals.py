"""Betting terminals: ordinary ones, faulty ones, and a shark who bets once a card is out."""

import json

NAMES = ("north", "south", "shark")
_SIDE_BETS = ("tie", "player_pair", "banker_pair")


class Terminals:
    def __init__(self, world):
        self._world, self._rng = world, world.rng
        self._open = None
        self._last_id = 0

    def betting_opened(self, event):
        self._open = (event["shoe"], event["coup"])
        window_ms = round((event["seconds"] or 5) * 1100)
        for _ in range(self._rng.choice((0, 1, 1, 2))):
            name = self._rng.choice(NAMES[:2])
            self._world.clock.after(self._rng.randrange(window_ms), self._bet, name, self._open)

    def card_showing(self):
        stuck = self._world.process and self._world.process.stuck
        if self._open and (stuck or self._rng.random() < 0.5):
            delay_ms = self._rng.choice((1, 300, 700, 3000))
            self._world.clock.after(delay_ms, lambda: self._bet("shark", self._open))

    def _bet(self, name, place):
        world, rng = self._world, self._rng
        request = self._slip(place)
        if world.meets("terminal-lags"):
            world.clock.after(world.outage_ms(), self._send, name, request)
        else:
            self._send(name, request)
        if world.meets("terminal-repeats"):
            for delay_ms in (rng.randrange(500), world.outage_ms()):
                world.clock.after(delay_ms, self._send, name, request)

    def _slip(self, place):
        rng = self._rng
        self._last_id += 1
        bets = {rng.choice(("player", "banker")): rng.randint(90, 2000)}
        if rng.random() < 0.4:
            bets[rng.choice(_SIDE_BETS)] = rng.randint(100, 500)
        return {
            "id": self._last_id,
            "type": "bet",
            "shoe": place[0],
            "coup": place[1],
            "seat": rng.randint(1, 2),
            "bets": bets if rng.random() < 0.95 else {},
        }

    def _send(self, name, request):
        self._world.books.sent[request["id"]] = (name, request)
        self._world.broker.request(name, json.dumps(request).encode(), request["id"])

    def flood(self):
        for _ in range(15 if self._open else 0):
            self._send("south", self._slip(self._open))
            self._world.broker.request("south", self._rng.randbytes(20))

    def sync(self, name, after):
        request = {"id": "sync", "type": "sync", "after": after}
        self._world.broker.request(name, json.dumps(request).encode())
