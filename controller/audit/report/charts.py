"""The report's charts, as inline SVG. Colours are the style sheet's."""

import math
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from statistics import median

from controller.audit.days import Days
from controller.audit.report.figures import Beat, Frequency
from controller.game.roads import ROWS, big_road, places
from controller.game.tableau import Winner

WIDTH, LEFT = 880, 44
MOST_BARS = 110
_CELL = 20


def _shape(tag: str, style: str, inside: str = "", **place: float) -> str:
    attributes = "".join(f' {name}="{value:.1f}"' for name, value in place.items())
    return f'<{tag} class="{style}"{attributes}>{inside}</{tag}>'


def _text(x: float, y: float, words: str, style: str = "") -> str:
    return _shape("text", style, escape(words), x=x, y=y)


def _tip(words: str) -> str:
    return f"<title>{escape(words)}</title>"


def _chart(label: str, height: float, shapes: Iterator[str], width: float = WIDTH) -> str:
    opening = f'<svg viewBox="0 0 {width} {height}" role="img" aria-label="{escape(label)}">'
    return f'<div class="wide">{opening}{"".join(shapes)}</svg></div>'


def _round_step(reach: float) -> float:
    """A step of 1, 2 or 5 times a power of ten that covers `reach` in four or fewer."""
    power: float = 10 ** math.floor(math.log10(reach / 4))
    return next(power * times for times in (1, 2, 5, 10) if power * times * 4 >= reach)


def _gridline(y: float, label: str) -> str:
    return _shape("line", "grid", x1=LEFT, x2=WIDTH, y1=y, y2=y) + _text(
        LEFT - 8, y + 4, label, "end"
    )


def coups_a_bar(beats: Sequence[Beat]) -> int:
    return math.ceil(len(beats) / MOST_BARS)


def pace(beats: Sequence[Beat], days: Days) -> str:
    """In the order dealt, since the clock may have jumped."""
    size = coups_a_bar(beats)
    groups = [beats[at : at + size] for at in range(0, len(beats), size)]
    heights = [sum(beat.seconds for beat in group) / len(group) for group in groups]
    # One long break must not flatten the rest.
    reach = max(min(max(heights), 3 * median(heights)), 0.01)
    step = _round_step(reach)
    steps = math.ceil(reach / step)
    top, floor = 22, 192
    scale, pitch = (floor - top) / (steps * step), min((WIDTH - LEFT) / len(groups), 40)

    def shapes() -> Iterator[str]:
        for at in range(steps + 1):
            yield _gridline(floor - at * step * scale, f"{at * step:g} s")
        label_every = math.ceil(90 / pitch)
        for at, (group, seconds) in enumerate(zip(groups, heights, strict=True)):
            first, x, height = (
                group[0],
                LEFT + at * pitch,
                min(max(seconds, 0) * scale, floor - top),
            )
            style = "trouble" if any(beat.troubled for beat in group) else "plain"
            start = "From shoe" if size > 1 else "Shoe"
            tip = _tip(f"{start} {first.shoe}, coup {first.coup}: {seconds:.1f} s")
            yield _shape(
                "rect", style, tip, x=x + 1, y=floor - height, width=pitch - 1.5, height=height
            )
            if seconds > steps * step:
                yield _text(x + pitch / 2, top - 4, "▲", "middle small")
            if at % label_every == 0 and x < WIDTH - 50:
                time = days.local(first.wall_ms).isoformat()
                many_days = abs(beats[-1].wall_ms - beats[0].wall_ms) > 2 * 86_400_000
                yield _shape(
                    "line", "axis", x1=x + pitch / 2, x2=x + pitch / 2, y1=floor, y2=floor + 5
                )
                yield _text(
                    x + pitch / 2, floor + 19, time[:10] if many_days else time[11:16], "middle"
                )
                where = (
                    f"shoe {first.shoe}"
                    if beats[0].shoe != beats[-1].shoe
                    else f"coup {first.coup}"
                )
                yield _text(x + pitch / 2, floor + 34, where, "middle small")

    return _chart("Seconds from one coup's end to the next", floor + 40, shapes())


def outcomes(frequencies: Mapping[str, Frequency], results: int) -> str:
    left, right, pitch = 96, WIDTH - 250, 36
    most = max(max(f.seen, min(f.expected + f.margin, results)) for f in frequencies.values())
    scale = (right - left) / most

    def shapes() -> Iterator[str]:
        yield _text(WIDTH - 135, 14, "Seen", "end")
        yield _text(WIDTH, 14, "Expected", "end")
        for at, (name, f) in enumerate(frequencies.items()):
            y = 24 + at * pitch
            low, high = max(f.expected - f.margin, 0), min(f.expected + f.margin, results)
            yield _text(0, y + 18, name, "strong")
            yield _shape(
                "rect", "band", x=left + low * scale, y=y, width=(high - low) * scale, height=28
            )
            style = name.lower() if name in ("Banker", "Player", "Tie") else "plain"
            yield _shape("rect", style, x=left, y=y + 7, width=f.seen * scale, height=14)
            x = left + f.expected * scale
            yield _shape("line", "expected", x1=x, x2=x, y1=y, y2=y + 28)
            seen = f"{'◆ ' * f.unusual}{f.seen:,} ({f.seen / results:.1%})"
            yield _text(WIDTH - 135, y + 18, seen, "end strong")
            yield _text(WIDTH, y + 18, f"{f.expected:,.1f} ({f.expected / results:.1%})", "end")

    return _chart("Outcomes, seen and expected", 24 + pitch * len(frequencies), shapes())


def ranks(frequencies: Mapping[str, Frequency]) -> str:
    margin = next(iter(frequencies.values())).margin
    reach = max(margin, 2.1, *(abs(f.seen - f.expected) for f in frequencies.values()))
    step = _round_step(2 * reach)
    steps = math.ceil(reach / step)
    middle, half, pitch = 95, 85, (WIDTH - LEFT) / len(frequencies)
    scale = half / (steps * step)

    def shapes() -> Iterator[str]:
        tall = margin * scale
        yield _shape("rect", "band", x=LEFT, y=middle - tall, width=WIDTH - LEFT, height=2 * tall)
        for at in range(-steps, steps + 1):
            yield _gridline(middle - at * step * scale, f"{at * step:+g}" if at else "0")
        for at, (rank, f) in enumerate(frequencies.items()):
            x, rise = LEFT + (at + 0.5) * pitch, (f.seen - f.expected) * scale
            tip = _tip(f"{f.seen:,} seen, {f.expected:,.1f} expected")
            style = "trouble" if f.unusual else "plain"
            yield _shape(
                "rect", style, tip, x=x - 15, y=middle - max(rise, 0), width=30, height=abs(rise)
            )
            yield _text(x, middle + half + 22, "10" if rank == "T" else rank, "middle strong")
            yield _text(x, middle + half + 38, f"{'◆ ' * f.unusual}{f.seen:,}", "middle")
        yield _shape("line", "expected", x1=LEFT, x2=WIDTH, y1=middle, y2=middle)

    return _chart("Cards of each rank, above or below expectation", middle + half + 44, shapes())


def road(winners: Sequence[Winner]) -> str:
    marks = big_road(winners, "mark")
    cells = places(mark.winner for mark in marks)
    columns = max(WIDTH // _CELL, *(column + 1 for column, _ in cells))
    width, height = columns * _CELL, ROWS * _CELL

    def shapes() -> Iterator[str]:
        for across in range(0, width + 1, _CELL):
            yield _shape("line", "grid", x1=across, x2=across, y1=0, y2=height)
        for down in range(0, height + 1, _CELL):
            yield _shape("line", "grid", x1=0, x2=width, y1=down, y2=down)
        for mark, (column, row) in zip(marks, cells, strict=True):
            x, y = (column + 0.5) * _CELL, (row + 0.5) * _CELL
            if mark.winner:
                yield _shape("circle", f"ring {mark.winner}", cx=x, cy=y, r=7)
            if mark.ties:
                yield _shape("line", "ring tie", x1=x - 7, y1=y + 7, x2=x + 7, y2=y - 7)
            if mark.ties > 1:
                yield _text(x, y + 4, str(mark.ties), "middle small strong")

    return _chart("The shoe's big road", height, shapes(), width)


def share(value: float, most: float) -> str:
    """A bar for a table's cell."""
    bar = _shape("rect", "trouble", x=0, y=0, width=140 * value / most if most else 0, height=12)
    return f'<svg class="share" viewBox="0 0 140 12" aria-hidden="true">{bar}</svg>'
