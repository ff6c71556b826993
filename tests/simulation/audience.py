"""All who listen at the broker, and what they can check against the cards truly dealt."""

import json

from tests.simulation import model
from tests.simulation.promises import Broken

_NUMBERED_BY = {"event": "seq", "ledger": "line"}


class Audience:
    def __init__(self, world):
        self._world = world
        self.heard = {"event": {}, "ledger": {}}  # by number: the very text
        self._last = {"event": 0, "ledger": 0}
        self._betting = None  # the (shoe, coup) that is open
        self._closed = set()
        self.went_blind = set()  # the coups in which it did so since betting last opened
        self._endings = {}  # by (shoe, coup): (the outcome or `None`, the true coup)
        self._last_result = -1
        self._cuts = []  # of lost tails: [first (shoe, coup) touched, first shoe after it]
        self._may_jump = {"event": 0, "ledger": 0}
        self.synced = None

    def check_on_disk(self, process, topic, payload):
        if process.machine.disk.db.in_transaction:
            raise Broken(2, f"published before the commit: {topic} {payload}")

    def tail_lost(self, shoe, coup):
        self._cuts.append([(shoe, coup), None])
        for topic in self._may_jump:
            self._may_jump[topic] += 1

    def was_cut_off(self, place):
        return any(first <= place and (not end or place[0] < end) for first, end in self._cuts)

    def hear(self, topic, payload):
        if topic not in _NUMBERED_BY:
            self._reply(topic.split("/")[1], json.loads(payload))
            return
        message = json.loads(payload)
        number, heard = message[_NUMBERED_BY[topic]], self.heard[topic]
        if number in heard:
            if heard[number] != payload:
                raise Broken(2, f"{topic} {number} was {heard[number]}, and is now {payload}")
            return
        if number != self._last[topic] + 1:
            said = topic == "ledger" or message.get("reason") == "journal-tail-lost"
            if number < self._last[topic] or not (said and self._may_jump[topic]):
                raise Broken(2, f"{topic} {number} came after {self._last[topic]}")
            self._may_jump[topic] -= 1
        heard[number], self._last[topic] = payload, number
        place = (message["shoe"], message["coup"])
        if topic == "event":
            self._event(message, place)
        else:
            self._ledger(message, place)

    def _event(self, event, place):
        world, kind = self._world, event["type"]
        if event.get("reason") == "blind":
            self.went_blind.add(place)
        if kind == "betting-opened":
            self._betting = place
            self._closed.discard(place)
            self.went_blind.discard(place)
            world.terminals.betting_opened(event)
        elif kind == "betting-closed":
            self._betting = None
            self._closed.add(place)
        elif kind in ("card", "card-turned"):
            if place not in self._closed:
                raise Broken(3, f"a card is public before betting has closed: {event}")
        elif kind in ("result", "void"):
            if place in self._endings:
                raise Broken(1, f"the coup ended twice: {event}")
            coup = self._true_coup(event) if kind == "result" else None
            self._endings[place] = (coup and coup.end, coup)
            world.totals[f"{kind}s"] += 1
        elif kind == "correction":
            end = None if event["void"] else model.outcome(event["player"], event["banker"])
            if end and not end.items() <= event.items():
                raise Broken(1, f"the cards give {end}, not {event}")
            self._endings[place] = (end, None)
        elif kind == "irregularity":
            world.totals["holds"] += event["held"]
            if event["reason"] == "journal-tail-lost":
                world.tail_unnoticed = False
                self._cuts[-1][1] = place[0]

    def _true_coup(self, result):
        coups = self._world.coups
        for coup in coups[self._last_result + 1 :]:
            if coup.end and coup.end.items() <= result.items():
                self._last_result = coup.number
                self._world.secrets.result_published(coup)
                return coup
        raise Broken(1, f"no coup since the last result was dealt as {result}")

    def _ledger(self, line, place):
        books = self._world.books
        if line["type"] == "slip":
            if place != self._betting:
                raise Broken(3, f"a slip was taken while betting was closed: {line}")
            books.slip(line)
        elif line["cause"] == "returned":
            books.settlement(line, None, None)
        elif place in self._endings:
            books.settlement(line, *self._endings[place])
        else:
            raise Broken(1, f"settled before the coup ended: {line}")

    def _reply(self, terminal, reply):
        books = self._world.books
        if reply["type"] == "settlement":
            books.told(terminal, reply)
        elif reply["type"] == "events":
            self.synced = reply
            for settlement in reply["settlements"]:
                books.told(terminal, settlement)
        else:
            books.answered(reply)

    def close(self):
        """The faults are over, so the broker and the journal must have the same to tell."""
        world = self._world
        journal = world.process.engine.journal
        for topic, heard in self.heard.items():
            stored = {record.number: record.body for record in journal.numbered(topic, 0, -1)}
            for number, body in stored.items():
                if heard.get(number) != body:
                    raise Broken(2, f"{topic} {number} is {body}; published: {heard.get(number)}")
            if not self._cuts and (lost := heard.keys() - stored.keys()):
                raise Broken(2, f"{topic} {min(lost)} was published, but is not in the journal")
        if world.broker.retained_seq != self._last["event"]:
            raise Broken(2, f"the retained state is at seq {world.broker.retained_seq}")
        world.terminals.sync("north", max(0, self._last["event"] - 20))
        world.clock.wait(1000)
        events = self.synced["events"] if self.synced else []
        if not events or any(json.loads(self.heard["event"][e["seq"]]) != e for e in events):
            raise Broken(2, f"a terminal's catch-up gave {self.synced}")
        world.books.close(self._endings)
