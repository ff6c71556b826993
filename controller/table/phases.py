"""The phases of a coup, and every move between them. Any other move stops the table."""

from typing import Literal, NamedTuple

Phase = Literal["waiting", "burning", "betting", "closed", "dealing", "held", "result"]


class Move(NamedTuple):
    fact: str  # its type, or its mark
    origins: tuple[Phase, ...]
    to: Phase | None  # `None`: the phase stays
    when: str


MOVES = (
    Move("shoe-started", ("waiting",), "burning", "new shoe"),
    Move("burnt", ("waiting", "closed", "result"), "burning", "the scanner begins a burn"),
    Move("burnt", ("burning",), "waiting", "last burn card"),
    Move("burnt", ("burning",), "result", "last burn card, in the pause after a void"),
    Move("burn-ended", ("burning",), "waiting", "the dealer ends the burn"),
    Move("betting-opened", ("waiting",), "betting", "nothing is in the way"),
    Move("betting-opened", ("closed", "result"), "betting", "the dealer opens betting"),
    Move("slip", ("betting",), None, "a bet"),
    Move("betting-closed", ("betting",), "waiting", "pause, burn, or a failing disk or database"),
    Move("betting-closed", ("betting",), "closed", "timer, dealer, card or gap"),
    Move("betting-closed", ("waiting", "result"), "closed", "card or gap"),
    Move("reading", ("closed",), "dealing", "first card"),
    Move("slips-returned", ("closed",), "dealing", "slips go back"),
    Move("reading", ("dealing", "held"), None, "a card"),
    Move("card", ("dealing", "held"), None, "a card is published"),
    Move("held", ("dealing",), "held", "a doubt stops the dealer"),
    Move("released", ("held",), "dealing", "the doubt is settled"),
    Move("result", ("dealing",), "result", "the result is due"),
    Move("result", ("held",), "result", "a person confirms"),
    Move("void", ("closed", "dealing", "held"), "result", "void"),
    Move("void", ("waiting",), "result", "the shoe ends with slips standing"),
    Move("timer-over", ("result",), "waiting", "the pause is over"),
)

_LEGAL = {(was, move.fact, move.to or was) for move in MOVES for was in move.origins}
# These may also happen with no move, as a burnt card does in the middle of a burn.
_ANY_TIME = {"shoe-started", "burnt", "slips-returned", "timer-over"}
_RESTRICTED = {move.fact for move in MOVES} - _ANY_TIME


def is_legal(was: Phase, fact: str, now: Phase) -> bool:
    return (was == now and fact not in _RESTRICTED) or (was, fact, now) in _LEGAL
