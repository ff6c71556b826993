"""What the pages are made of. Every value is escaped unless it is `Markup`."""

from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files

from controller.audit.days import Days
from controller.audit.options import printable

NO_DEALER = "(not named)"
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"


class Markup(str):
    pass


def text(value: object) -> str:
    if isinstance(value, Markup):
        return value
    return f"{value:,}" if isinstance(value, int) else escape(printable(value))


def element(tag: str, value: object, style: str = "") -> Markup:
    return Markup(f"<{tag}{f' class={style}' * bool(style)}>{text(value)}</{tag}>")


def joined(values: Iterable[object], between: str = "") -> Markup:
    return Markup(between.join(map(text, values)))


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> Markup:
    """A heading that starts with # is over figures, and one with @ is over times."""
    styles = [{"#": "figure", "@": "time"}.get(heading[:1], "") for heading in headings]

    def row(tag: str, cells: Iterable[object]) -> str:
        styled = zip(cells, styles, strict=True)
        return f"<tr>{''.join(element(tag, cell, style) for cell, style in styled)}</tr>"

    head = row("th", (heading.lstrip("#@") for heading in headings))
    body = "\n".join(row("td", cells) for cells in rows)
    return Markup(
        f"<div class=wide><table><thead>{head}</thead><tbody>{body}</tbody></table></div>"
    )


def tiles(named: dict[str, object]) -> Markup:
    items = (joined([element("dt", name), element("dd", value)]) for name, value in named.items())
    return element("dl", joined(element("div", item) for item in items))


def section(title: str, explanation: str, content: str = "") -> Markup:
    explained = element("p", explanation) if explanation else ""
    return Markup(f"<section>{element('h2', title)}{explained}{content}</section>")


def minute(days: Days, wall_ms: float) -> str:
    return f"{days.local(wall_ms):%Y-%m-%d %H:%M}"


def document(
    title: str, subtitle: str, flaws: Sequence[str], body: Iterable[str], foot: str
) -> str:
    sheets = ("web/common/static/palette.css", "audit/report/report.css")
    style = "".join(files("controller").joinpath(sheet).read_text("utf-8") for sheet in sheets)
    parts = [
        '<!doctype html><html lang="en-GB"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        element("title", title),
        f"<style>{style}</style>",
        f"</head><body><header>{element('h1', title)}{element('p', subtitle)}</header>",
        *(element("p", f"This page may be wrong: {flaw}.", "flaw") for flaw in flaws),
        *body,
        f"{element('footer', foot)}</body></html>\n",
    ]
    return "\n".join(parts)
