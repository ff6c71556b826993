"""A table on a broker of its own, bridged to a central one by the shipped configuration."""

from contextlib import ExitStack, closing

from controller.terminal import Accepted, Bridged, Broker, Event, Settled
from tests.mqtt.floor import Probe, table_on
from tests.mqtt.secured import Central
from tests.support.coups import BANKER_WINS, NATURAL, TIE
from tests.support.waiting import wait_for
from tests.terminal.running import Running


def test_nothing_is_lost_through_an_outage_of_the_central_broker(tmp_path):
    with ExitStack() as stack:

        def own(thing):
            return stack.enter_context(closing(thing))

        central = own(Central(tmp_path).start())
        local = own(central.bridged().start())
        wallet = own(Probe(["#"], client_id="wallet", lasting=True, **central.user("wallet")))
        wait_for(lambda: "1" in wallet.texts("bridge"))
        rig = own(table_on(tmp_path / "t1", local.port)).start()
        terminal = own(Running(Broker(**central.user("a")), "a"))
        assert isinstance(terminal.bet(1, {"banker": 1000}), Accepted)

        wait_for(lambda: wallet.on("ledger"))
        assert rig.listener.state["health"]["bridge"]["status"] == "ok"
        central.stop()
        rig.listener.wait_state(lambda state: state["health"]["bridge"]["status"] == "down")
        for cards in (BANKER_WINS, NATURAL, TIE):
            rig.deal(cards)
        rig.listener.wait_events("betting-opened", 4)
        central.start()
        rig.listener.wait_state(lambda state: state["health"]["bridge"]["status"] == "ok")
        wallet.wait_state(lambda state: state["coup"] == 4)
        assert not {state["coup"] for state in wallet.on("state")} & {2, 3}

        # The wallet system never asks: the brokers have kept all this for it.
        wallet.wait_events("betting-opened", 4)
        assert wallet.events() == rig.listener.events()
        assert {line["line"] for line in wallet.on("ledger")} == {1, 2}
        assert isinstance(terminal.bet(4, {"tie": 100}), Accepted)
        assert [settled.change for settled in terminal.wait(Settled)] == [1950]
        last = rig.listener.events()[-1]["seq"]
        terminal.wait(Event, lambda event: event.seq == last)
        numbers = [event.seq for event in terminal.heard(Event)]
        assert numbers == list(range(numbers[0], last + 1))

        local.close()
        wait_for(lambda: terminal.heard(Bridged)[-1] == Bridged("t1", up=False))
