"""An event as one line of English, for a log or a terminal."""

from collections.abc import Mapping
from typing import Any


def describe(event: Mapping[str, Any]) -> str:
    line = f"shoe {event['shoe']} coup {event['coup']}: {_what(event)}"
    # Reasons are other people's text, and must not move a cursor or start a line.
    return line if line.isprintable() else "".join(c if c.isprintable() else "?" for c in line)


def _what(event: Mapping[str, Any]) -> str:
    match event["type"]:
        case "result":
            return outcome(event)
        case "correction":
            return f"corrected ({event['reason']}): {'void' if event['void'] else outcome(event)}"
        case "irregularity":
            return f"{event['reason']}{', held' * event['held']}: {event['detail']}"
        case "void" | "betting-closed":
            return f"{event['type'].replace('-', ' ')} ({event['reason']})"
        case "card" | "card-turned":
            return f"{event['slot']} {event['card'] or 'dealt'}"
        case "shoe-ended":
            counts = ("dealt", "burnt", "discarded", "left")
            return "shoe ended: " + ", ".join(f"{event[name]} {name}" for name in counts)
    return str(event["type"]).replace("-", " ")


def outcome(result: Mapping[str, Any]) -> str:
    hands = [
        f"{hand.title()} {' '.join(result[hand])} ({result[f'{hand}_total']})"
        for hand in ("player", "banker")
    ]
    winner = "tie" if result["winner"] == "tie" else f"{result['winner'].title()} wins"
    return f"{', '.join(hands)}: {winner}"
