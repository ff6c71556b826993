import json
from collections import Counter

from tests.support.coups import BANKER_WINS, NATURAL
from tests.support.shared import shared


def test_a_real_capture_comes_out_of_mosquitto_as_its_results(rig):
    capture = shared("scanners/angel_long_session.bin")
    lines = capture.with_suffix(".expected.jsonl").read_text().splitlines()
    expected = [json.loads(line) for line in lines]
    rig.start(table={"betting_seconds": 15, "result_seconds": 3})
    rig.line.write(capture.read_bytes())

    state = rig.listener.wait_state(lambda s: (s["shoe"], s["coup"], len(s["player"])) == (2, 9, 2))
    results, events = rig.listener.events("result"), rig.listener.events()
    assert [{key: result[key] for key in expected[0]} for result in results] == expected
    assert [void["reason"] for void in rig.listener.events("void")] == ["scanner-restarted"]
    assert Counter(e["reason"] for e in rig.listener.events("irregularity"))["overdraw"] == 3
    assert [event["seq"] for event in events] == list(range(1, state["seq"] + 1))
    assert state["prompt"]["text"] == "Card to Banker"


def test_sigterm_closes_betting_and_says_offline(rig):
    rig.start()
    rig.deal(NATURAL)
    rig.deal(BANKER_WINS, withheld=True)
    rig.listener.wait_events("betting-opened", 3)
    assert rig.stop() == 0
    rig.listener.wait_events("betting-closed", 3)
    assert rig.listener.texts("status") == ["online", "offline"]
    assert "Banker 7D KC (7): Banker wins" in rig.log
