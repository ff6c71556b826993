"""An operator's wallet, written from the manual's page alone."""

import asyncio
import hashlib
import hmac
import json

from aiohttp import web

SECRET = "a secret for tests"
START = 50_000


class Bank:
    """A token is `token-NAME`. `players` gives each name's currency."""

    def __init__(self, players):
        self.currencies = dict(players)
        self.balances = dict.fromkeys(players, START)
        self.tokens = {f"token-{name}": name for name in players}
        self.seen, self.applied, self.cancelled = {}, {}, set()
        self.complaints = []  # what a terminal must never do

    def call(self, route, body):
        """Gives the status and the answer."""
        if route == "authenticate":
            if (name := self.tokens.get(body["token"])) is None:
                return 401, {}
            who = {"player": name, "currency": self.currencies[name]}
            return 200, who | {"balance": self.balances[name]}
        name, transaction = body["player"], body["transaction"]
        last = "reverses" if route == "rollback" else "amount"
        if (
            body.keys() != {"player", "currency", "round", "transaction", last}
            or body["currency"] != self.currencies[name]
            or self.seen.setdefault(transaction, (route, body)) != (route, body)
            or (route == "debit" and body["amount"] <= 0)
        ):
            self.complaints.append((route, body))
        if transaction not in self.applied and transaction not in self.cancelled:
            if route == "debit" and body["amount"] > self.balances[name]:
                return 402, {"reason": "funds"}
            self.applied[transaction] = self._change(route, body)
            self.balances[name] += self.applied[transaction]
        return 200, {"balance": self.balances[name]}

    def _change(self, route, body):
        if route != "rollback":
            return body["amount"] if route == "credit" else -body["amount"]
        if body["reverses"] in self.cancelled:
            self.complaints.append((route, body))
        self.cancelled.add(body["reverses"])
        return -self.applied.get(body["reverses"], 0)

    def statement(self):
        """Each call that was applied, in order, with what it did to the balance."""
        return [(self.seen[name][0], change) for name, change in list(self.applied.items())]


class Front:
    """The bank over HTTP. Replace `around` to slow, drop or watch calls."""

    def __init__(self, bank, seconds=0):
        self.bank, self.seconds = bank, seconds
        self.app = web.Application()
        self.app.router.add_post("/{route}", self._answer)

    async def around(self, route, apply):
        await asyncio.sleep(self.seconds)
        return apply()

    def is_signed(self, request, body):
        signature = hmac.new(SECRET.encode(), body, hashlib.sha256).hexdigest()
        return request.headers.get("X-Signature") == signature

    async def _answer(self, request):
        body, route = await request.read(), request.match_info["route"]
        if not self.is_signed(request, body):
            return web.Response(status=403)
        status, answer = await self.around(route, lambda: self.bank.call(route, json.loads(body)))
        return web.json_response(answer, status=status)


def due_by_the_ledger(lines):
    """By seat: what the table returned, less the stakes that stand."""
    stakes, returns = {}, {}
    for line in sorted(lines, key=lambda line: line["line"]):
        slip = (line["seat"], line["round"])
        stakes[slip] = sum(line["bets"].values())
        if line["type"] == "settlement":
            returns[slip] = sum(line["returned"].values())
    due = {}
    for slip, stake in stakes.items():
        due[slip[0]] = due.get(slip[0], 0) + returns.get(slip, 0) - stake
    return due
