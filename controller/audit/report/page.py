"""The page of a report on many coups: a table's shift or shoe, or a studio's day."""

import shlex
from collections.abc import Iterator, Sequence
from statistics import median

from controller.audit.coups import Coup
from controller.audit.report import charts
from controller.audit.report.figures import Figures, Totals
from controller.audit.report.hands import both_hands, outcome
from controller.audit.report.markup import (
    NO_DEALER,
    Markup,
    document,
    element,
    joined,
    minute,
    section,
    table,
    text,
    tiles,
)
from controller.audit.report.money import Sum, Takings
from controller.audit.setups import Currency


def page(title: str, note: str, figures: Figures, flaws: Sequence[str]) -> str:
    totals, days = figures.all, figures.days
    span = "No finished coup was found."
    if totals.coups:
        span = f"Coups from {minute(days, totals.first_ms)} to {minute(days, totals.last_ms)}."
    return document(
        title,
        f"{note} {span} Times are in {days.zone}.".strip(),
        flaws,
        _Page(figures).sections(),
        "Made by tableside from the journal. Coups count as last corrected.",
    )


class _Page:
    def __init__(self, figures: Figures) -> None:
        self._figures = figures
        self._linked: dict[tuple[str, int, int], tuple[str, Coup]] = {}

    def sections(self) -> Iterator[str]:
        figures = self._figures
        if figures.all.coups:
            yield _tiles(figures)
        for currency, takings in sorted(figures.money.takings.items()):
            if takings.all.slips:
                yield _takings(currency, takings, several=figures.several)
        if figures.all.coups or figures.money.takings or figures.money.late:
            yield self._late_corrections()
            yield self._unsettled()
        if figures.all.coups:
            yield from _play(figures)
        if figures.troubled:
            yield self._mishaps()
        for anchor, coup in self._linked.values():
            yield f"<aside id={anchor}>{self._coup(coup)}<a href=#from-{anchor}>Back</a></aside>"

    def _link(self, coup: Coup) -> Markup:
        """To the coup, which the page keeps out of sight until then."""
        place, back = (coup.table, coup.shoe, coup.coup), ""
        if place not in self._linked:
            self._linked[place] = f"coup-{len(self._linked) + 1}", coup
            back = f" id=from-{self._linked[place][0]}"
        words = f"{text(coup.table)}, shoe" if self._figures.several else "Shoe"
        words += f"&nbsp;{coup.shoe}, coup&nbsp;{coup.coup}"
        link = f"<a href=#{self._linked[place][0]}{back}>{words}</a>"
        return Markup(f"{link}<br>{element('small', coup.round, 'round')}")

    def _coup(self, coup: Coup) -> Markup:
        days, result = self._figures.days, coup.result
        told = [
            *((at, "The table", reason, detail) for at, reason, detail in coup.mishaps),
            *((at, by or NO_DEALER, name, why) for at, name, by, why in coup.acts),
            *(
                (at, by or NO_DEALER, f"corrected from {before} to {after}", why)
                for at, _, by, why, before, after in coup.corrections
            ),
        ]
        rows = (
            (f"{days.local(at):%Y-%m-%d %H:%M:%S}", *cells)
            for at, *cells in sorted(told, key=lambda row: row[0])
        )
        which = f"--round {shlex.quote(coup.round)}"
        if not coup.round:
            which = f"--table {shlex.quote(coup.table)} --shoe {coup.shoe} --coup {coup.coup}"
        return joined(
            [
                element("h2", f"Table {coup.table}, shoe {coup.shoe}, coup {coup.coup}"),
                element("p", f"{outcome(coup)}. Dealer: {coup.dealer or NO_DEALER}."),
                both_hands(result.player, result.banker) if result else "",
                table(("@Time", "Who", "What", "Why"), rows) if told else "",
                element("p", f"For its witnesses and pictures, run: tableside report {which}"),
            ]
        )

    def _late_corrections(self) -> str:
        money, days = self._figures.money, self._figures.days
        title = "Corrections after the day closed"
        if not money.late:
            return section(title, "None.")
        rows = (
            (
                self._link(coup),
                str(days.day_of(coup.wall_ms)),
                minute(days, correction.wall_ms),
                f"From {correction.before} to {correction.after}, by "
                f"{correction.by or NO_DEALER}: {correction.why}",
                _in_currency(coup, house_win, signed=True),
                "Yes" if counted else "No",
            )
            for coup, correction, house_win, counted in money.late
        )
        return section(
            title,
            _first_of(len(money.late), money.late_count)
            + "Each changed the house win of its coup’s own day. One that is not counted here was "
            "made in this report’s time, to an earlier coup.",
            table(("Coup", "@Its day", "@Corrected", "What", "#House win", "Counted"), rows),
        )

    def _unsettled(self) -> str:
        money, title = self._figures.money, "Slips still unsettled"
        if not money.unsettled:
            return section(title, "None.")
        sums = {currency: each.unsettled for currency, each in sorted(money.takings.items())}
        staked = ", ".join(
            f"{currency.amount(each.turnover)} {currency}"
            for currency, each in sums.items()
            if each.slips
        )
        rows = (
            (
                self._link(coup),
                "withdrawn" if coup.withdrawn else coup.status,
                slip["terminal"],
                str(slip["seat"]),
                slip.get("reference") or "",
                _in_currency(coup, sum(slip["bets"].values())),
            )
            for coup, slip in money.unsettled
        )
        return section(
            title,
            _first_of(len(money.unsettled), sum(each.slips for each in sums.values()))
            + f"Their stakes, {staked}, are not in the turnover. If a coup is not in play, "
            "a supervisor’s correction settles it.",
            table(("Coup", "Status", "Terminal", "#Seat", "Reference", "#Staked"), rows),
        )

    def _mishaps(self) -> str:
        figures = self._figures
        rows = (
            (self._link(c), minute(figures.days, c.wall_ms), c.dealer or NO_DEALER, _story(c))
            for c in figures.troubled
        )
        return section(
            "Each mishap",
            _first_of(len(figures.troubled), figures.all.troubled)
            + "For a page on any of them, run: tableside report --round ID",
            table(("Coup and round", "@Ended", "Dealer", "What happened"), rows),
        )


def _first_of(listed: int, count: int) -> str:
    return f"The first {listed:,} of {count:,}. " * (listed < count)


def _in_currency(coup: Coup, amount: int, *, signed: bool = False) -> str:
    currency = coup.setup.currency
    return f"{currency.amount(amount, signed=signed)} {currency.name}".strip()


def _an_hour(totals: Totals) -> str:
    return "–" if totals.an_hour is None else f"{totals.an_hour:,.0f}"


def _tiles(figures: Figures) -> str:
    totals = figures.all
    named: dict[str, object] = {"Coups": totals.coups, "Coups an hour": _an_hour(totals)}
    if figures.several:
        named = {"Tables": len(figures.tables)} | named
    elif figures.beats:
        named["Median coup"] = f"{median(beat.seconds for beat in figures.beats):,.0f} s"
    named |= {"With a mishap": totals.troubled, "Void": totals.voids, "Corrected": totals.corrected}
    return tiles(named | {"Not finished": totals.unfinished} if totals.unfinished else named)


def _takings(currency: Currency, takings: Takings, *, several: bool) -> str:
    def amounts(each: Sum) -> list[str]:
        return [currency.amount(n) for n in (each.turnover, each.returns, each.house_win)]

    names = ("Turnover", "Returns", "House win")
    parts = [
        tiles({"Slips": takings.all.slips, **dict(zip(names, amounts(takings.all), strict=True))})
    ]
    for group, sums in takings.by.items():
        rows = (
            (name or NO_DEALER, each.slips, *amounts(each), f"{each.house_win / each.turnover:.1%}")
            for name, each in sorted(sums.items())
        )
        if several or group != "table":
            headings = (group.title(), "#Slips", *(f"#{name}" for name in names), "#Of turnover")
            parts.append(element("div", table(headings, rows), "money"))
    void = takings.void.turnover
    return section(
        f"Money, in {currency}",
        "Turnover is the stakes of settled slips. Returns include the stakes."
        + f" Both include {currency.amount(void)} that went back on void coups." * bool(void),
        "".join(parts),
    )


def _play(figures: Figures) -> Iterator[str]:
    if figures.beats:
        size = charts.coups_a_bar(figures.beats)
        bar = f"the mean of {size} coups" if size > 1 else "a coup"
        yield section(
            "Pace",
            f"Seconds from one coup’s end to the next, within a shoe. Each bar is {bar}; amber "
            "marks a mishap, and ▲ a bar that is off the scale.",
            charts.pace(figures.beats, figures.days),
        )
    yield _dealers(figures)
    yield figures.camera.section()
    if results := figures.all.winners.total():
        yield section(
            "Outcomes",
            "The line is what exact odds from a fresh shoe give. Chance stays in the grey band "
            "19 times in 20, so an occasional ◆ outside it is normal.",
            charts.outcomes(figures.outcomes, results),
        )
        yield section(
            "Ranks",
            f"Cards of each rank in results, above or below the {figures.ranks['A'].expected:,.1f} "
            "expected. The band allows for cards not being put back. With thirteen ranks, "
            "chance alone often gives a ◆; look for the same rank again and again.",
            charts.ranks(figures.ranks),
        )
        if len(figures.shoes) == 1:
            explanation = "Banker is red and Player blue; a green stroke is a tie."
            yield section("Big road", explanation, charts.road(figures.first_shoe))
    yield _tables(figures) if figures.several else _shoes(figures)


def _dealers(figures: Figures) -> str:
    rates = {name: 100 * totals.troubled / totals.coups for name, totals in figures.dealers.items()}
    rows = (
        (
            name or NO_DEALER,
            totals.coups,
            _an_hour(totals),
            totals.troubled,
            f"{rates[name]:.1f}",
            Markup(charts.share(rates[name], max(rates.values()))),
            _kinds(totals),
            *[", ".join(totals.tables)] * figures.several,
        )
        for name, totals in sorted(figures.dealers.items(), key=lambda item: -rates[item[0]])
    )
    headings = ["Dealer", "#Coups", "#An hour", "#Mishaps", "#Per 100", "", "Kinds"]
    return section(
        "Mishaps by dealer",
        "A coup has a mishap if it has an irregularity, is void or was corrected. It counts to "
        "whoever was dealing as it ended, though the fault may be a device’s.",
        table(headings + ["Tables"] * figures.several, rows),
    )


def _kinds(totals: Totals) -> str:
    kinds = [*totals.reasons.most_common(), ("void", totals.voids), ("corrected", totals.corrected)]
    return Markup(", ".join(f"{count}&nbsp;{text(kind)}" for kind, count in kinds if count))


_COUNTS = ("#Coups", "#Banker", "#Player", "#Tie", "#Mishaps")


def _counts(totals: Totals) -> tuple[int, ...]:
    winners = (totals.winners[winner] for winner in ("banker", "player", "tie"))
    return totals.coups, *winners, totals.troubled


def _tables(figures: Figures) -> str:
    rows = (
        (name, *_counts(totals), totals.voids, _an_hour(totals))
        for name, totals in figures.tables.items()
    )
    return section("Tables", "", table(("Table", *_COUNTS, "#Void", "#An hour"), rows))


def _shoes(figures: Figures) -> str:
    def amounts(totals: Totals, name: str) -> Markup:
        """A line for each currency, as a table's may have changed."""
        named = len(figures.money.takings) > 1
        lines = (
            currency.amount(getattr(each, name)) + f" {currency}" * named
            for currency, each in totals.money.items()
        )
        return joined(lines, "<br>") or Markup("0")

    rows = (
        (
            str(number),
            minute(figures.days, totals.first_ms),
            ", ".join(name or NO_DEALER for name in totals.dealers),
            *_counts(totals),
            amounts(totals, "turnover"),
            amounts(totals, "house_win"),
        )
        for number, totals in figures.shoes.items()
    )
    headings = ("#Shoe", "First coup", "Dealers", *_COUNTS, "#Turnover", "#House win")
    return section(
        "Shoes", "Only the coups that this report covers are counted.", table(headings, rows)
    )


def _story(coup: Coup) -> str:
    parts = list(dict.fromkeys(f"{mishap.reason}: {mishap.detail}" for mishap in coup.mishaps))
    if coup.revision:
        parts.append(f"corrected to {coup.outcome}: {coup.reason}")
    elif coup.status == "void":
        parts.append(f"void ({coup.why or coup.reason})")
    elif not coup.finished:
        parts.append(coup.status)
    return "; ".join(parts)
