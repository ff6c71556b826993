"""The real daemon on a broker that enforces MQTT's rules, and now and then fails a message."""

from contextlib import ExitStack, closing

from tests.mqtt.floor import Probe, table_on
from tests.mqtt.strict import StrictBroker
from tests.support.coups import BANKER_WINS, NATURAL, TIE
from tests.support.waiting import wait_for


def test_a_quota_and_a_lost_acknowledgement_mend_themselves(tmp_path):
    with ExitStack() as stack:
        broker = stack.enter_context(closing(StrictBroker(receive_maximum=2).start()))
        probe = Probe(version=3, port=broker.port)
        rig = stack.enter_context(closing(table_on(tmp_path, broker.port, listener=probe))).start()

        def wait_health(status):
            probe.wait_state(lambda state: state["health"]["broker"]["status"] == status)

        broker.refuse("event", 0x97, count=1000)
        rig.deal(NATURAL)
        wait_health("quota")
        broker.mend()
        probe.wait_events("result")
        wait_health("ok")

        broker.lose_acks("event")
        rig.deal(TIE)
        wait_for(lambda: probe.texts("status") == ["online", "offline", "online"])
        rig.deal(BANKER_WINS)
        last = probe.wait_events("betting-opened", 4)[-1]["seq"]
        assert sorted(event["seq"] for event in probe.events()) == list(range(1, last + 1))
        wait_health("ok")
        assert "did not acknowledge" in rig.log
        assert broker.violations == []
