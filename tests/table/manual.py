"""Writes the manual's diagram of phases and its table of doubts, from the procedure's own tables.

python -m tests.table.manual    rewrites them in docs/procedure.md
"""

import re

from controller.table.doubts import CAUSES
from controller.table.phases import MOVES
from tests.support.shared import ROOT

PAGE = ROOT / "docs/procedure.md"

WHO = {"supervisor": "Supervisor", "supervisor-if-slips": "Supervisor, if there are slips"}
EFFECT = {
    "no": "Play goes on",
    "result": "The result waits for the dealer to confirm it",
    "end": "The result waits for a check of the cards",
    "now": "Dealing stops for a check of the cards",
    "cards": "The coup is held until the cards are put right",
    "void": "The coup is void",
}


def diagram():
    edges = {}
    for move in MOVES:
        for origin in move.origins if move.to else ():
            edges.setdefault((origin, move.to), []).append(move.when)
    lines = [f"    {old} --> {new}: {' / '.join(when)}" for (old, new), when in edges.items()]
    return "\n".join(["```mermaid", "stateDiagram-v2", "    [*] --> waiting", *lines, "```"])


def row(cause):
    reason = f" (`{cause.reason}`)" if cause.reason else ""
    words = [cause.what[0].upper() + cause.what[1:] + reason]
    marks = [WHO.get(cause.who), cause.camera_clears and "Camera"]
    marks += [cause.slips_back and "Stakes go back", cause.flagged and "Flagged"]
    return "- " + ". ".join(words + [f"*{mark}*" for mark in marks if mark])


def doubts():
    groups = [
        f"**{effect}**\n\n" + "\n".join(row(one) for one in CAUSES.values() if one.holds == holds)
        for holds, effect in EFFECT.items()
    ]
    return "\n\n".join(["<!-- doubts -->", *groups, "<!-- end -->"])


def rewritten(page):
    page = re.sub(r"```mermaid.*?```", diagram(), page, flags=re.DOTALL)
    return re.sub(r"<!-- doubts -->.*?<!-- end -->", doubts(), page, flags=re.DOTALL)


if __name__ == "__main__":
    PAGE.write_text(rewritten(PAGE.read_text()))
