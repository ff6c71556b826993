"""What a scanner says as a burn or a coup is dealt, and when."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from controller.game.cards import Card, is_pair, total
from controller.game.tableau import hands_of, winner_of
from controller.rehearsal.recordings.coups import Coup
from firmware_protocol import PROTOCOLS
from firmware_protocol import messages as m

# An Angel Eye sends each value in a burst before its verdict, or with the draw.
Values = Literal["at-end", "as-drawn"]
Dialect = Values | Literal["plain"]

# A dealer's pace. The first outlasts a table's usual result pause and betting time.
BETWEEN_COUPS_SECONDS = 20.0
CARD_SECONDS = 1.5
BURN_SECONDS = 0.7
BURST_SECONDS = 0.05


class Beat(NamedTuple):
    pause: float  # seconds before it
    message: m.Message
    fault: str | None = None  # what the simulator is doing wrong here, on purpose


def dialect_of(protocol: str, values: Values = "at-end") -> Dialect:
    return values if PROTOCOLS[protocol].follows_game else "plain"


def burn_beats(burnt: Sequence[Card], dialect: Dialect) -> list[Beat]:
    if dialect == "plain":
        return [Beat(BURN_SECONDS, m.Read(card)) for card in burnt]
    return [
        Beat(BURN_SECONDS, m.Burnt(card, len(burnt) - 1 - at) if at else m.BurnSet(card))
        for at, card in enumerate(burnt)
    ]


def coup_beats(coup: Coup, dialect: Dialect) -> list[Beat]:
    beats = []
    for slot, card in coup.laid.items():
        value = card if dialect == "as-drawn" else None
        draw = m.Read(card) if dialect == "plain" else m.Drawn(slot, value)
        beats.append(Beat(CARD_SECONDS, draw))
    if coup.cut_at is not None:
        beats.insert(coup.cut_at, Beat(CARD_SECONDS, m.CutCard()))
    if dialect != "plain" and coup.finished:
        if dialect == "at-end":
            beats += [Beat(BURST_SECONDS, m.Shown(slot, card)) for slot, card in coup.laid.items()]
        beats += [Beat(BURST_SECONDS, verdict_of(coup)), Beat(BURST_SECONDS, m.StandingBy())]
    if beats:
        beats[0] = beats[0]._replace(pause=BETWEEN_COUPS_SECONDS)
    return beats


def verdict_of(coup: Coup) -> m.Verdict:
    """The stated winner stands for the shoe's own, so that a table checks it."""
    player, banker = hands_of(coup.laid)
    return m.Verdict(
        coup.winner or winner_of(total(player), total(banker)),
        len(player) > 1 and is_pair(player),
        len(banker) > 1 and is_pair(banker),
    )
