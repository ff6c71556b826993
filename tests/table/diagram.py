"""Draws the table's phases by walking the real table through them.

python -m tests.table.diagram    rewrites the diagram in docs/architecture.md
"""

import re

from controller.table.inputs import LinkChanged
from firmware_protocol import messages as m
from tests.support.coups import NATURAL, shoe_messages
from tests.support.shared import ROOT
from tests.support.table import Table

PAGE = ROOT / "docs/architecture.md"
FIRST, *REST, VERDICT = shoe_messages(NATURAL)

MOVES = {
    "new shoe": lambda table: table.scan(m.BurnSet("AD")),
    "burn ends": lambda table: table.scan(m.Burnt("5H", 0)),
    "timer": lambda table: table.wait(15),
    "first card": lambda table: table.scan(FIRST),
    "cards and verdict agree": lambda table: table.scan(*REST, VERDICT),
    "mishap": lambda table: table.scan(*REST, m.Verdict("tie")),
    "confirm": lambda table: table.act("confirm"),
    "void": lambda table: table.act("void"),
    "next coup begins": lambda table: table.scan(FIRST),
    "blind": lambda table: [table.give(LinkChanged(up)) for up in (False, True)],
    "dealer's word": lambda table: table.act("open-betting"),
    "pause": lambda table: table.act("pause"),
    "resume": lambda table: table.act("resume"),
    "cut card": lambda table: table.scan(m.CutCard()),
    "timer, after the last coup": lambda table: table.wait(15),
}
TOUR = [
    "new shoe", "burn ends", "timer", "first card", "cards and verdict agree", "timer",
    "first card", "mishap", "confirm", "first card", "mishap", "void", "timer",
    "pause", "resume", "blind", "dealer's word", "blind", "first card", "mishap",
    "next coup begins", "cards and verdict agree", "cut card", "timer", "first card",
    "cards and verdict agree", "timer, after the last coup", "new shoe",
]  # fmt: skip


def diagram():
    table, edges = Table(burn="first-card", betting_ms=15_000, result_ms=3000), {}
    lines = ["stateDiagram-v2", f"    [*] --> {table.phase}"]
    for move in TOUR:
        before = table.phase
        MOVES[move](table)
        if table.phase != before:
            edges.setdefault((before, table.phase), {})[move] = None
    lines += [f"    {old} --> {new}: {' / '.join(moves)}" for (old, new), moves in edges.items()]
    return "```mermaid\n" + "\n".join(lines) + "\n```"


if __name__ == "__main__":
    PAGE.write_text(re.sub(r"```mermaid.*?```", diagram(), PAGE.read_text(), flags=re.DOTALL))
