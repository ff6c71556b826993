import json

from controller.terminal.presence import TICK_SECONDS, Heard, Presence

PROMISING = json.dumps({"phase": "betting", "alive_seconds": 4}).encode()
FIRST_RELEASE = json.dumps({"phase": "betting"}).encode()


class Onlooker:
    def __init__(self):
        self.presence, self.passed = Presence(), []

    def hear(self, topic, payload, retained=False):
        self.passed += self.presence.hear(Heard("t1", topic, payload, retained))

    def connect(self, state=PROMISING, status=b"online"):
        self.hear("status", status, retained=True)
        self.hear("state", state, retained=True)
        return self

    def wait(self, seconds):
        for _ in range(int(seconds / TICK_SECONDS)):
            self.passed += self.presence.tick()

    def on(self, topic="status"):
        return [heard.payload.decode() for heard in self.passed if heard.topic == topic]


def test_a_silent_table_is_offline_whatever_is_retained_until_it_is_heard():
    onlooker = Onlooker()
    for _ in range(4):  # a broker that keeps restarting gives it no longer
        onlooker.connect().wait(3)
    assert onlooker.on()[-1] == "offline"
    assert onlooker.connect().on()[-2:] == ["offline", "offline"]
    onlooker.hear("state", PROMISING)
    assert onlooker.on()[-1] == "online"


def test_a_table_that_repeats_its_state_stays_online_and_the_repeats_are_dropped():
    onlooker = Onlooker().connect()
    for _ in range(10):
        onlooker.wait(9)
        onlooker.hear("state", PROMISING)
    assert (onlooker.on(), len(onlooker.on("state"))) == (["online"], 1)


def test_the_first_release_is_judged_by_its_status_alone():
    onlooker = Onlooker().connect()
    onlooker.hear("state", FIRST_RELEASE)  # the table was put back to that release
    onlooker.wait(3600)
    assert onlooker.on() == ["online"]
    onlooker.hear("status", b"offline")
    assert onlooker.on() == ["online", "offline"]


def test_a_late_state_does_not_undo_a_will():
    onlooker = Onlooker().connect(status=b"offline")
    onlooker.wait(20)
    onlooker.hear("state", PROMISING)
    assert onlooker.on() == ["offline"]


def test_junk_is_no_proof_of_life():
    onlooker = Onlooker().connect()
    for _ in range(12):
        onlooker.hear("state", b"junk")
        onlooker.wait(1)
    assert onlooker.on() == ["online", "offline"]


def test_a_table_is_found_where_the_broker_retains_nothing():
    onlooker = Onlooker()
    for _ in range(3):
        onlooker.hear("state", PROMISING)
    assert onlooker.on() == ["online"]
