import json

import pytest
from jsonschema import Draft7Validator

from controller.mqtt.schemas import CHANNELS, documents
from firmware_protocol.messages import CutCard, Drawn
from tests.mqtt.conforming import check, validator
from tests.support.coups import BANKER_WINS, NATURAL, TIE, shoe_messages
from tests.support.shared import ROOT
from tests.support.waiting import wait_for


def test_the_published_documents_are_fresh():
    published = [ROOT / "docs/asyncapi.json", *(ROOT / "docs/schemas").iterdir()]
    texts = {path.relative_to(ROOT / "docs").as_posix(): path.read_text() for path in published}
    assert texts == documents(), "run: python -m controller.mqtt.schemas docs"


def test_asyncapi_says_what_the_schemas_say():
    document = json.loads(documents()["asyncapi.json"].replace("components/schemas", "definitions"))
    for name in CHANNELS:
        schema = json.loads(documents()[f"schemas/{name}.json"])
        Draft7Validator.check_schema(schema)
        payloads = [it["payload"] for it in document["channels"][name]["messages"].values()]
        assert payloads == schema["oneOf"]
        assert schema["definitions"].items() <= document["components"]["schemas"].items()


def test_real_traffic_of_every_type_conforms(rig):
    listener = rig.start(table={"betting_seconds": 600, "cut_card": "stop"}).listener
    bet = {"id": 1, "type": "bet", "shoe": 1, "coup": 1, "seat": 1, "bets": {"tie": 100}}
    listener.ask(bet)
    listener.ask(bet | {"id": 2, "coup": 9})
    rig.deal(TIE, withheld=True)
    rig.send(*shoe_messages(NATURAL)[:4], Drawn("player_3", "4C"))
    listener.wait_state(lambda state: state["phase"] == "held")
    rig.act("take-back")
    rig.act("void", why="a test")
    rig.act("correct", coup=1, why="a test", player=["9S", "KH"], banker=["2D", "3C"])
    rig.send(CutCard())
    rig.deal(BANKER_WINS)
    listener.wait_events("shoe-ended")
    listener.ask({"id": "s", "type": "sync", "after": 0})
    listener.send("ledger/request", {"id": "s", "type": "sync", "after": 0})
    listener.send("ledger/request", {"id": "t", "type": "sync", "after": 2**53 - 1})
    listener.send("ledger/request", bet)
    wait_for(lambda: len(listener.on("ledger/reply")) == 3)

    described = {
        (name, model.model_json_schema()["properties"].get("type", {}).get("const"))
        for name, channel in CHANNELS.items()
        for model in channel.models
    }
    assert check(set(listener.heard) - {("ledger/request", json.dumps(bet))}) == described


@pytest.mark.parametrize(
    "change", [{"winner": "dealer"}, {"player": ["10H", "JS"]}, {"seq": "41"}, {"secret": "AS"}]
)
def test_the_check_can_fail(change):
    head = {"v": 1, "seq": 41, "time": "2026-03-01T20:15:07.412Z", "shoe": 1, "coup": 7}
    hands = {"player": ["AH", "JS"], "banker": ["JH", "8D"], "player_total": 1, "banker_total": 8}
    flags = {"player_pair": False, "banker_pair": False, "natural": True}
    result = head | hands | flags | {"type": "result", "winner": "banker"}
    assert validator("event").is_valid(result)
    assert not validator("event").is_valid(result | change)
