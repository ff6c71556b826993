"""The terminal's metrics. They name no player."""

from collections.abc import Iterator
from typing import get_args

from prometheus_client.metrics_core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from controller.terminal.money.cashier import Cashier
from controller.terminal.money.outstanding import Awaited, outstanding

PREFIX = "tableside_terminal_"


class Metrics(Collector):
    def __init__(self, cashier: Cashier) -> None:
        self._cashier = cashier

    def collect(self) -> Iterator[Metric]:
        cashier, terminal = self._cashier, self._cashier.terminal
        found = outstanding(cashier.books)
        waiting = _gauge("waiting", "What the books await.", "awaits")
        stuck = _gauge("stuck", "Of that, what has waited too long.", "awaits")
        oldest = _gauge("oldest_seconds", "The longest of those waits.", "awaits")
        for awaits in get_args(Awaited):
            alike = [each for each in found if each.awaits == awaits]
            waiting.add_metric([awaits], len(alike))
            stuck.add_metric([awaits], sum(each.stuck for each in alike))
            oldest.add_metric([awaits], alike[0].seconds if alike else 0)
        online = _gauge("table_online", "Whether the table can be reached.", "table")
        for table, up in terminal.online.items():
            online.add_metric([table], up and terminal.linked.up)
        bets = CounterMetricFamily(f"{PREFIX}bets", "Bets, by their answer.", labels=["answer"])
        for answer, count in ({"accepted": 0, "wallet": 0} | cashier.answers).items():
            bets.add_metric([answer], count)
        yield from (waiting, stuck, oldest, online, bets)
        yield GaugeMetricFamily(
            f"{PREFIX}broker_up", "Whether it is connected.", terminal.linked.up
        )
        yield CounterMetricFamily(
            f"{PREFIX}wallet_failures", "Calls with no good answer.", cashier.transfers.failures
        )
        yield CounterMetricFamily(
            f"{PREFIX}stray_settlements", "For slips that are not in the books.", cashier.strays
        )


def _gauge(name: str, meaning: str, label: str) -> GaugeMetricFamily:
    return GaugeMetricFamily(PREFIX + name, meaning, labels=[label])
