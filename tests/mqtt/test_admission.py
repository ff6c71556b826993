import json

import pytest

from controller.mqtt.admission import UNPACED, Gate, Pacer
from controller.mqtt.requests import Refusal
from controller.table.inputs import Bet

BET = {"id": "x", "type": "bet", "shoe": 1, "coup": 1, "seat": 1, "bets": {"tie": 100}}


def admit(request, asker="a"):
    return Gate(100).admit(asker, json.dumps(request).encode(), 0)


@pytest.mark.parametrize(
    "change",
    [
        *({"bets": {"tie": stake}} for stake in (-1, 1.5, 100.0, "100", True, None, 2**53)),
        {"bets": [100]},
        {"bets": {str(number): 100 for number in range(33)}},
        {"seat": -1},
        {"coup": "1"},
        {"type": "wager"},
        {"padding": " " * 5000},
    ],
)
def test_a_malformed_request_is_refused_by_its_id(change):
    assert admit(BET | change)[:2] == ("x", "malformed")


def test_a_flood_is_refused_and_then_ignored_while_others_are_served():
    gate, payload = Gate(10), json.dumps(BET).encode()
    kinds = [type(gate.admit("a", payload, 0)) for _ in range(70)]
    assert kinds == [Bet] * 30 + [Refusal] * 30 + [type(None)] * 10
    assert isinstance(gate.admit("b", payload, 0), Bet)
    assert isinstance(gate.admit("a", payload, 0.2), Bet)


def test_a_burst_keeps_its_order_and_lets_others_in():
    pacer = Pacer(100)
    for number in range(100):
        pacer.put("a", Bet("a", number, 1, 1, 1, {}), 5)
    pacer.put("b", Bet("b", "other", 1, 1, 1, {}), 5)
    at_once = [bet.id for bet in pacer.due(5.0005)]
    assert "other" in at_once
    assert len(at_once) == UNPACED + 1
    at_once.remove("other")
    assert at_once + [bet.id for bet in pacer.due(5.1)] == list(range(100))
