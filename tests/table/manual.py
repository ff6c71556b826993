"""Writes the manual's diagram of phases and its table of doubts, from the procedure's own tables.

python -m tests.table.manual    rewrites them in docs/procedure.md
"""

import re

from controller.table.doubts import CAUSES
from controller.table.phases import MOVES
from tests.support.shared import ROOT

PAGE = ROOT / "docs/procedure.md"

WHO = {
    "dealer": "the dealer",
    "supervisor": "a supervisor",
    "supervisor-if-slips": "a supervisor (with no slips, the dealer)",
}
EFFECT = {
    "no": "Play goes on",
    "result": "The result waits until {who} confirms it",
    "end": "The result waits until {who} checks the cards",
    "now": "Dealing stops until {who} confirms",
    "cards": "Held until the cards are put right",
    "void": "Void",
}


def diagram():
    edges = {}
    for move in MOVES:
        for origin in move.origins if move.to else ():
            edges.setdefault((origin, move.to), []).append(move.when)
    lines = [f"    {old} --> {new}: {' / '.join(when)}" for (old, new), when in edges.items()]
    return "\n".join(["```mermaid", "stateDiagram-v2", "    [*] --> waiting", *lines, "```"])


def effect(cause):
    words = [EFFECT[cause.holds].format(who=WHO.get(cause.who))]
    if cause.holds == "cards" and cause.lasts:
        words = ["Held until a supervisor voids the coup"]
    elif cause.holds == "cards" and cause.who in WHO:
        words[0] += ", and then confirmed"
    words += ["Not if the camera has read every card"] * cause.camera_clears
    words += ["Stakes go back"] * cause.slips_back + ["Flagged"] * cause.flagged
    return ". ".join(words)


def doubts():
    rows = [
        f"| {cause.what[0].upper()}{cause.what[1:]} "
        f"| {f'`{cause.reason}`' if cause.reason else ''} | {effect(cause)} |"
        for cause in CAUSES.values()
    ]
    return "\n".join(["| What happened | Reason | What the table does |", "|---|---|---|", *rows])


def rewritten(page):
    page = re.sub(r"```mermaid.*?```", diagram(), page, flags=re.DOTALL)
    return re.sub(r"\| What happened \| Reason .*?(?=\n\n)", doubts(), page, flags=re.DOTALL)


if __name__ == "__main__":
    PAGE.write_text(rewritten(PAGE.read_text()))
