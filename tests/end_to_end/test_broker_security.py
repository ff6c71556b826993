"""The shipped Mosquitto configuration, with the real daemon on a client certificate."""

from contextlib import ExitStack, closing

import pytest
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.reasoncodes import ReasonCode

from controller.cli.doctor.checks import examine
from tests.mqtt.floor import Probe, table_on
from tests.mqtt.secured import Central, certify
from tests.support.coups import BANKER_WINS
from tests.support.waiting import wait_for

BET = {"id": "x", "type": "bet", "shoe": 1, "coup": 1, "seat": 1, "bets": {"banker": 1000}}
TABLES_OWN = ["event", "state", "status", "bridge", "ledger", "ledger/reply", "terminal/a/reply"]


@pytest.fixture(scope="module")
def central(tmp_path_factory):
    with closing(Central(tmp_path_factory.mktemp("central")).start()) as broker:
        yield broker


@pytest.fixture(scope="module")
def table(central):
    overseer = Probe(["#"], **central.certified())
    with closing(table_on(central.folder / "t1", central.tables_port, listener=overseer)) as rig:
        yield rig.start(mqtt=central.certified())


@pytest.fixture
def join():
    with ExitStack() as stack:
        yield lambda *topics, **how: stack.enter_context(closing(Probe(topics or ["#"], **how)))


def test_each_hears_only_its_own_though_it_subscribes_to_everything(central, table, join):
    a, b, wallet, pit = (join(**central.user(name)) for name in ("a", "b", "wallet", "pit"))
    assert a.ask(BET)["type"] == "accepted"
    wallet.send("ledger/request", {"id": 1, "type": "sync", "after": 0})
    wait_for(lambda: wallet.on("ledger/reply"))
    table.deal(BANKER_WINS)
    for probe in (a, b, wallet, pit):
        probe.wait_events("betting-opened")

    public = {"status", "state", "event"}
    assert {topic for topic, _ in a.heard} == public | {"terminal/a/reply"}
    assert {topic for topic, _ in b.heard} == {topic for topic, _ in pit.heard} == public
    assert {topic for topic, _ in wallet.heard} == public | {"ledger", "ledger/reply"}
    assert a.on("terminal/a/reply")[-1]["returned"] == {"banker": 1950}


@pytest.mark.parametrize(
    ("user", "own"),
    [("a", {"terminal/a/request"}), ("wallet", {"ledger/request"}), ("pit", set())],
)
def test_each_publishes_only_its_own_requests(central, table, join, user, own):
    probe = join(**central.user(user))
    requests = ["ledger/request", *(f"terminal/{name}/request" for name in ("a", "b", user))]
    topics = {*TABLES_OWN, *requests}
    assert {topic for topic in topics if probe.may_publish(topic, f"from {user}")} == own


def test_what_is_denied_in_silence_reaches_nobody(central, table, join):
    """MQTT 3.1.1 acknowledges a denied message like any other."""
    leaving = join(will=("event", "forged"), **central.user("b"))
    leaving.client.disconnect(ReasonCode(PacketTypes.DISCONNECT, "Disconnect with will message"))
    leaving.client.loop_stop()
    a = join(version=3, **central.user("a"))
    a.send("event", {"type": "result", "winner": "forged"})
    a.send("terminal/b/request", BET | {"id": "forged"})
    a.ask({"id": "last", "type": "sync", "after": 10**6})
    wait_for(lambda: any('"last"' in text for _, text in table.listener.heard))
    assert not [heard for heard in table.listener.heard if "forged" in heard[1]]


def test_a_terminal_cannot_take_the_tables_client_id(central, table, join):
    a = join(client_id="tableside-t1", **central.user("a"))
    assert a.ask({"id": "here", "type": "sync", "after": 0})["type"] == "events"
    assert table.listener.texts("status") == ["online"]


def test_a_table_keeps_to_its_own_topics(central, join):
    elsewhere = join(table="t2", **central.certified())
    assert not elsewhere.may_publish("event")
    assert not elsewhere.may_publish("terminal/table-t1/request")


def test_nobody_gets_in_without_credentials(central, join):
    certify(central.folder, "stranger")
    attempts = [
        central.user("a") | {"password": "wrong"},
        central.user("a") | {"username": None},
        central.user("a") | {"ca_file": None},
        central.user("a") | {"port": central.tables_port},
        central.certified("stranger"),
    ]
    for attempt in attempts:
        try:
            answer = join(**attempt).answer
        except OSError:
            answer = None
        assert answer in (None, "Not authorized"), attempt
    assert join(**central.user("a")).answer == "Success"


@pytest.mark.long
def test_the_daemon_says_what_the_broker_has_against_it(central, rig):
    rig.start(wait=False, mqtt=central.user("b") | {"password": "wrong"})
    wait_for(lambda: "refused the connection: Not authorized" in rig.log, lambda: rig.log)
    rig.kill()
    rig.start(wait=False, table={"id": "t9"}, journal={"path": "t9.db"}, mqtt=central.user("b"))
    wait_for(lambda: "the broker's ACL denies a topic of ours" in rig.log, lambda: rig.log)
    assert "b-secret" not in rig.log


@pytest.mark.long
@pytest.mark.parametrize("wrong", ["ca_file", "cert_file"])
def test_the_doctor_names_the_wrong_certificate_of_a_stopped_or_running_table(central, rig, wrong):
    certify(central.folder, "stranger")
    mqtt = central.certified("stranger")
    if wrong == "ca_file":
        mqtt = central.certified() | {"ca_file": mqtt["cert_file"]}

    def advice():
        return " ".join(str(one.mend) for one in examine(rig.config) if one.check == "broker")

    rig.configure(mqtt=mqtt)
    assert f"mqtt.{wrong}" in advice()
    rig.start(wait=False, mqtt=mqtt)
    wait_for(lambda: "broker down" in rig.log, lambda: rig.log)
    wait_for(lambda: f"mqtt.{wrong}" in advice(), advice)
