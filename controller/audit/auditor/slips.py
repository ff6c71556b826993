"""Each slip is settled once, by its own pay table, on the coup that it was placed for."""

import json
from collections.abc import Iterable

from controller.audit.auditor.cards import Hands
from controller.audit.auditor.claims import Body, Breach, Stored, must_state
from controller.game.bets import returned

Seats = dict[tuple[str, int], Body]


class Slips:
    def __init__(self) -> None:
        self.standing: Seats = {}
        self.due: Seats = {}  # their settlements come before the next input
        self._excused: set[tuple[str, int]] = set()
        self._hands: Hands | None = None
        self._terms: Body = {}
        self._offers: list[Body] = []  # house rules that may be in force, the latest first

    def rules_set(self, rules: Body) -> None:
        self._offers = [rules, *(offer for offer in self._offers if offer != rules)]

    def shoe_changed(self) -> None:
        """The latest rules may yet be waiting for a coup to end."""
        self.standing, self._offers = {}, self._offers[:1]

    def check_terms(self, slip: Body, request: Body) -> None:
        asked = {name: request[name] for name in ("terminal", "id", "shoe", "coup", "seat", "bets")}
        if request.get("reference") is not None:
            asked["reference"] = request["reference"]
        must_state(slip, asked, "the terminal's request gives")
        for rules in self._offers:
            if slip["rounding"] == rules["rounding"] and slip["pays"] == {
                bet: rules["pays"].get(bet) for bet in slip["bets"]
            }:
                return
        raise Breach("is altered: the house rules give another pay table")

    def settle(
        self,
        slips: Seats,
        hands: Hands | None,
        terms: Body,
        excused: Iterable[tuple[str, int]] = (),
    ) -> None:
        """`terms` are what each settlement must say. Those `excused` need not get one."""
        self.due, self._hands, self._terms, self._excused = slips, hands, terms, set(excused)

    def settled(self, body: Body) -> None:
        seat = (body["terminal"], body["seat"])
        given_back = body["cause"] == "returned"
        slip = (self.standing if given_back else self.due).pop(seat, None)
        if slip is None:
            raise Breach(
                "is altered, added or reordered: no slip of that seat is due to be settled"
            )
        amounts = stakes = slip["bets"]
        if not given_back:
            must_state(body, self._terms, "the coup's ending gives")
            if self._hands:
                amounts = {
                    bet: returned(bet, stake, slip["pays"][bet], *self._hands, slip["rounding"])
                    for bet, stake in stakes.items()
                }
        due = {"shoe": slip["shoe"], "coup": slip["coup"], "bets": stakes, "returned": amounts}
        if slip.get("reference") is not None:
            due["reference"] = slip["reference"]
        must_state(body, due, f"the slip in ledger line {slip['line']} gives")

    def unsettled(self) -> int | None:
        """The ledger line of a slip whose settlement has not come."""
        left = [slip["line"] for seat, slip in self.due.items() if seat not in self._excused]
        self.due = {}
        return min(left, default=None)


def place(seats: Seats, slip: Body) -> None:
    if slip["bets"]:
        seats[slip["terminal"], slip["seat"]] = slip
    else:
        seats.pop((slip["terminal"], slip["seat"]), None)


def slips_at_the_end(coup: Iterable[Stored]) -> tuple[Seats, int | None]:
    """From an earlier coup's records: the slips that stood, and the `seq` of its ending."""
    seats: Seats = {}
    for record in coup:
        if record.type == "slip":
            place(seats, json.loads(record.body) | {"record": record.id})
        elif (
            record.type == "settlement" and (body := json.loads(record.body))["cause"] == "returned"
        ):
            seats.pop((body["terminal"], body["seat"]), None)
        elif record.type in ("result", "void"):
            return seats, record.number
    return seats, None
