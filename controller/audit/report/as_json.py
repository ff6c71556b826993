"""A report's figures, for a program. Amounts are in minor units."""

from typing import Any

from controller.audit.coups import Coup
from controller.audit.report.figures import Figures, Totals
from controller.audit.report.money import Sum
from controller.table.entries import timestamp


def as_json(figures: Figures) -> dict[str, Any]:
    money = figures.money
    return {
        **_totals(figures.all),
        "tables": {name: _totals(totals) for name, totals in figures.tables.items()},
        "dealers": {name: _totals(totals) for name, totals in figures.dealers.items()},
        "money": [
            {
                "currency": currency.name,
                "decimals": currency.decimals,
                **_sum(takings.all),
                "void": takings.void.turnover,
                "unsettled_slips": takings.unsettled.slips,
                "unsettled": takings.unsettled.turnover,
                **{
                    f"by_{group}": {name: _sum(each) for name, each in sums.items()}
                    for group, sums in takings.by.items()
                },
            }
            for currency, takings in money.takings.items()
        ],
        "camera": {
            "all": figures.camera.all,
            "by_hour": figures.camera.by_hour,
            "by_card": figures.camera.by_card,
        },
        "late_corrections": [
            _place(late.coup)
            | {"time": timestamp(late.correction.wall_ms), "revision": late.correction.revision}
            | {"house_win": late.house_win, "counted": late.counted}
            for late in money.late
        ],
        "unsettled": [slip | _place(coup) for coup, slip in money.unsettled],
    }


def _place(coup: Coup) -> dict[str, Any]:
    place = {"table": coup.table, "round": coup.round, "shoe": coup.shoe, "coup": coup.coup}
    return place | {"currency": coup.setup.currency.name}


def _totals(totals: Totals) -> dict[str, Any]:
    return {
        "coups": totals.coups,
        "unfinished": totals.unfinished,
        "voids": totals.voids,
        "corrected": totals.corrected,
        "mishaps": totals.troubled,
        "coups_an_hour": totals.an_hour and round(totals.an_hour, 1),
    }


def _sum(each: Sum) -> dict[str, int]:
    return {name: getattr(each, name) for name in ("slips", "turnover", "returns", "house_win")}
