"""The model's own account of every slip: when it was placed, and what it must return."""

from tests.simulation import model
from tests.simulation.promises import Broken


class Books:
    def __init__(self, world):
        self._world = world
        self.sent = {}  # by request id: (terminal, request)
        self.taken_ms = {}  # by request id: when it reached the daemon that accepted it
        self.forgotten = set()  # refused while the disk failed, by a daemon that then died
        self._answers = {}
        self._on_ledger = set()
        self._standing = {}  # by (shoe, coup), then (terminal, seat): a slip's ledger line
        self._settled = {}  # by (terminal, shoe, coup, seat, revision): what it returned
        self._told = {}  # likewise, as the terminal heard it

    def answered(self, reply):
        if reply.get("reason") == "rate" or reply["id"] not in self.sent:
            return
        answer = reply.get("reason", "accepted")
        earlier = self._answers.setdefault(reply["id"], answer)
        if earlier == answer or self._lost(reply["id"]):
            return
        if earlier == "closed" and reply["id"] in self.forgotten:
            self._world.excuse("a refusal that was never written down")
        elif "accepted" in (earlier, answer):
            raise Broken(2, f"request {reply['id']} was answered {earlier}, then {answer}")

    def _lost(self, request_id):
        request = self.sent[request_id][1]
        return self._world.audience.was_cut_off((request["shoe"], request["coup"]))

    def slip(self, line):
        place = (line["shoe"], line["coup"])
        terminal, request = self.sent[line["id"]]
        if line["terminal"] != terminal or any(
            line[name] != request[name] for name in ("shoe", "coup", "seat", "bets")
        ):
            raise Broken(2, f"the ledger has {line} for {request}")
        if line["id"] in self._on_ledger:
            raise Broken(2, f"request {line['id']} was taken twice")
        self._on_ledger.add(line["id"])
        seats = self._standing.setdefault(place, {})
        seats.pop((terminal, line["seat"]), None)
        if line["bets"]:
            seats[terminal, line["seat"]] = line

    def settlement(self, line, end, coup):
        """`end` is the coup's ending as last published, and `coup` what was really dealt."""
        place, seat = (line["shoe"], line["coup"]), (line["terminal"], line["seat"])
        slip = self._standing.get(place, {}).get(seat)
        key = (line["terminal"], *place, line["seat"], line["revision"])
        if key in self._settled:
            raise Broken(2, f"settled twice: {line}")
        if slip is None:
            raise Broken(2, f"no slip stands for {line}")
        due = slip["bets"]
        if line["cause"] == "returned":
            del self._standing[place][seat]
        elif end:
            variant = self._world.house.variant
            due = {bet: model.returns(bet, stake, end, variant) for bet, stake in due.items()}
            if not line["revision"]:
                self._check_placed_for(slip, coup)
        if line["returned"] != due:
            raise Broken(1, f"{due} is due, but the ledger has {line}")
        self._settled[key] = due
        self._world.totals["slips settled"] += 1

    def _check_placed_for(self, slip, coup):
        world, taken_ms = self._world, self.taken_ms[slip["id"]]
        for earlier in world.coups[max(0, coup.number - 9) : coup.number]:
            if earlier.end and earlier.begun_ms > taken_ms:
                placed = f"slip {slip['id']} was placed for true coup {earlier.number}"
                raise Broken(1, f"{placed}, but settled on true coup {coup.number}")
        late_ms = taken_ms - coup.known_ms
        if late_ms <= 0:
            return
        blind = (slip["shoe"], slip["coup"]) in world.audience.went_blind
        if late_ms <= coup.camera_lag_ms:
            world.excuse("a slip before the camera reported the first card")
        elif coup.kept_unheard or (coup.first_card_unheard and (blind or world.house.reader)):
            world.excuse("a slip after a first card that left no trace")
        else:
            late = f"{late_ms} ms after a card of true coup {coup.number}"
            raise Broken(3, f"slip {slip['id']} stood, though it came {late}")

    def told(self, terminal, settlement):
        key = (terminal, *(settlement[name] for name in ("shoe", "coup", "seat", "revision")))
        if self._told.setdefault(key, settlement["returned"]) != settlement["returned"]:
            raise Broken(2, f"{terminal} was told two things for {key}")

    def close(self, endings):
        """Every accepted slip is on the ledger, and settled if its coup has ended."""
        audience = self._world.audience
        for request_id, answer in self._answers.items():
            missing = answer == "accepted" and request_id not in self._on_ledger
            if missing and not self._lost(request_id):
                raise Broken(2, f"request {request_id} was accepted, but is not on the ledger")
        for place, seats in self._standing.items():
            for terminal, seat in seats:
                if (terminal, *place, seat, 0) in self._settled:
                    continue
                if audience.was_cut_off(place):
                    self._world.excuse("a slip cut off by a lost tail")
                elif place <= max(endings):
                    raise Broken(2, f"{terminal}'s seat {seat} was never settled for {place}")
        for key, due in self._settled.items():
            if self._told.get(key) != due:
                raise Broken(2, f"the terminal was not told of {key}")
