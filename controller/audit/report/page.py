"""The report's page. Every cell is escaped unless it is `Markup`."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape
from importlib.resources import files
from statistics import median

from controller.audit.coups import Coup
from controller.audit.options import printable
from controller.audit.report import charts
from controller.audit.report.figures import Figures, Totals
from controller.table.entries import timestamp

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_NO_DEALER = "(not named)"


class Markup(str):
    pass


def _text(value: object) -> str:
    if isinstance(value, Markup):
        return value
    return f"{value:,}" if isinstance(value, int) else escape(printable(value))


def _style() -> str:
    sheets = ("web/common/static/palette.css", "audit/report/report.css")
    return "".join(files("controller").joinpath(sheet).read_text("utf-8") for sheet in sheets)


def _element(tag: str, value: object, style: str = "") -> str:
    return f"<{tag}{f' class={style}' * bool(style)}>{_text(value)}</{tag}>"


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A heading that starts with # is over figures."""
    styles = ["figure" * heading.startswith("#") for heading in headings]

    def row(tag: str, cells: Iterable[object]) -> str:
        styled = zip(cells, styles, strict=True)
        return f"<tr>{''.join(_element(tag, cell, style) for cell, style in styled)}</tr>"

    head = row("th", (heading.removeprefix("#") for heading in headings))
    body = "\n".join(row("td", cells) for cells in rows)
    return f"<div class=wide><table><thead>{head}</thead><tbody>{body}</tbody></table></div>"


def _section(title: str, explanation: str, content: str) -> str:
    return f"<section>{_element('h2', title)}{_element('p', explanation)}{content}</section>"


def _time(wall_ms: int) -> str:
    return timestamp(wall_ms)[:16].replace("T", " ")


def _an_hour(totals: Totals) -> str:
    return "–" if totals.an_hour is None else f"{totals.an_hour:,.0f}"


def page(table: str, scope: str, figures: Figures, flaws: Sequence[str]) -> str:
    title, totals = f"Table {table}: {scope}", figures.all
    span = f"{_time(totals.first_ms)} to {_time(totals.last_ms)} UTC"
    parts = [
        '<!doctype html><html lang="en-GB"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        _element("title", title),
        f"<style>{_style()}</style>",
        f"</head><body><header>{_element('h1', title)}",
        _element("p", span if totals.coups else "No finished coup was found."),
        "</header>",
        *(_element("p", f"These figures may be wrong: {flaw}.", "flaw") for flaw in flaws),
        *(_sections(figures) if totals.coups else ()),
        "<footer>Made by tableside from the table’s journal. Coups count as last corrected. "
        "Money is in minor units.</footer></body></html>\n",
    ]
    return "\n".join(parts)


def _sections(figures: Figures) -> Iterator[str]:
    totals = figures.all
    yield _tiles(figures)
    if figures.beats:
        size = charts.coups_a_bar(figures.beats)
        bar = f"the mean of {size} coups" if size > 1 else "a coup"
        yield _section(
            "Pace",
            f"Seconds from one coup’s end to the next, within a shoe. Each bar is {bar}; amber "
            "marks a mishap, and ▲ a bar that is off the scale.",
            charts.pace(figures.beats),
        )
    yield _dealers(figures)
    if results := totals.coups - totals.voids:
        yield _section(
            "Outcomes",
            "The line is what exact odds from a fresh shoe give. Chance stays in the grey band "
            "19 times in 20, so an occasional ◆ outside it is normal.",
            charts.outcomes(figures.outcomes, results),
        )
        yield _section(
            "Ranks",
            f"Cards of each rank in results, above or below the {figures.ranks['A'].expected:,.1f} "
            "expected. The band allows for cards not being put back. With thirteen ranks, "
            "chance alone often gives a ◆; look for the same rank again and again.",
            charts.ranks(figures.ranks),
        )
        if len(figures.shoes) == 1:
            explanation = "Banker is red and Player blue; a green stroke is a tie."
            yield _section("Big road", explanation, charts.road(figures.first_shoe))
    yield _shoes(figures)
    if figures.troubled:
        yield _mishaps(figures)


def _tiles(figures: Figures) -> str:
    totals = figures.all
    typical = f"{median(b.seconds for b in figures.beats):,.0f} s" if figures.beats else "–"
    tiles = {
        "Coups": totals.coups,
        "Coups an hour": _an_hour(totals),
        "Median coup": typical,
        "With a mishap": totals.troubled,
        "Void": totals.voids,
        "Corrected": totals.corrected,
    }
    if totals.slips:
        tiles |= {
            "Slips": totals.slips,
            "Staked": totals.staked,
            "House win": totals.staked - totals.returned,
        }
    items = (f"<div>{_element('dt', name)}{_element('dd', n)}</div>" for name, n in tiles.items())
    return f"<dl>{''.join(items)}</dl>"


def _dealers(figures: Figures) -> str:
    rates = {
        name: 100 * totals.troubled / (totals.coups or 1)
        for name, totals in figures.dealers.items()
    }
    rows = (
        (
            name or _NO_DEALER,
            totals.coups,
            _an_hour(totals),
            totals.troubled,
            f"{rates[name]:.1f}",
            Markup(charts.share(rates[name], max(rates.values()))),
            _kinds(totals),
        )
        for name, totals in sorted(figures.dealers.items(), key=lambda item: -rates[item[0]])
    )
    return _section(
        "Mishaps by dealer",
        "A coup has a mishap if it has an irregularity, is void or was corrected. It counts to "
        "whoever was dealing as it ended, though the fault may be a device’s.",
        _table(("Dealer", "#Coups", "#An hour", "#Mishaps", "#Per 100", "", "Kinds"), rows),
    )


def _kinds(totals: Totals) -> str:
    kinds = [*totals.reasons.most_common(), ("void", totals.voids), ("corrected", totals.corrected)]
    return Markup(", ".join(f"{count}&nbsp;{_text(kind)}" for kind, count in kinds if count))


def _shoes(figures: Figures) -> str:
    headings = (
        "#Shoe",
        "First coup",
        "Dealers",
        "#Coups",
        "#Banker",
        "#Player",
        "#Tie",
        "#Mishaps",
    )
    rows = (
        (
            str(number),
            _time(totals.first_ms),
            ", ".join(name or _NO_DEALER for name in totals.dealers),
            totals.coups,
            *(totals.winners[winner] for winner in ("banker", "player", "tie")),
            totals.troubled,
            totals.staked,
            totals.staked - totals.returned,
        )
        for number, totals in figures.shoes.items()
    )
    table = _table((*headings, "#Staked", "#House win"), rows)
    return _section("Shoes", "Only the coups that this report covers are counted.", table)


def _mishaps(figures: Figures) -> str:
    listed, count = len(figures.troubled), figures.all.troubled
    rows = (
        (str(coup.shoe), coup.coup, _time(coup.wall_ms), coup.dealer or _NO_DEALER, _story(coup))
        for coup in figures.troubled
    )
    return _section(
        "Each mishap",
        f"The first {listed:,} of {count:,}. " * (listed < count)
        + "For any of them in full, run: tableside history --shoe N --coup N",
        _table(("#Shoe", "#Coup", "Ended", "Dealer", "What happened"), rows),
    )


def _story(coup: Coup) -> str:
    parts = list(dict.fromkeys(f"{mishap.reason}: {mishap.detail}" for mishap in coup.mishaps))
    if coup.revision:
        parts.append(f"corrected to {coup.result.winner if coup.result else 'void'}: {coup.reason}")
    elif coup.status == "void":
        parts.append(f"void ({coup.reason})")
    return "; ".join(parts)
