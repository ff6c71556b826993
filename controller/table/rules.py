"""What a house may choose. These are journalled, so a replay needs no settings file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from controller.game.bets import Pays

# Raise this whenever the same inputs would give other records.
PROCEDURE = 3

# Longer than this, a whole coup can go by, and two coups can splice with no jump in sequence.
SAFE_BLIND_MS = 10_000


class Scanner(NamedTuple):
    """What a kind of scanner does. Outside its tracker, the procedure knows no more of it."""

    fitted: bool = True
    gives_verdict: bool = False  # and may withhold values until then
    runs_the_shoe: bool = False  # it has its own burn, and its own buttons for extra cards
    is_counted: bool = False  # a card's place follows from how many were read before it
    recovers_ms: int = SAFE_BLIND_MS  # after a gap this long, what it missed can still be told


SCANNERS = {
    "shoe": Scanner(gives_verdict=True, runs_the_shoe=True),
    "reader": Scanner(is_counted=True, recovers_ms=-1),
    "none": Scanner(fitted=False),
}


@dataclass(frozen=True)
class HouseRules:
    scanner: Literal["shoe", "reader", "none"] = "shoe"
    camera: bool = False
    decks: int | None = 8  # `None` keeps no count, for a recording of unrelated coups
    burn: Literal["first-card", "fixed", "none"] = "first-card"
    burn_cards: int = 3
    pre_game: bool = False
    cut_card: Literal["one-more", "stop"] = "one-more"
    betting_ms: int = 0
    result_ms: int = 0
    confirm: bool | None = False  # `None`: only a result that rests on one plain witness
    reveal: Literal["as-drawn", "hands"] = "as-drawn"
    early_card: Literal["stand", "return"] = "stand"
    double_read_ms: int = 0
    camera_wait_ms: int = 2000
    clear_errors: bool = False

    limits: Mapping[str, tuple[int, int]] = field(default_factory=dict)
    pays: Mapping[str, Pays] = field(default_factory=dict)
    rounding: Literal["down", "nearest", "up"] = "down"
    seats: int = 100
    terminal_most: int | None = None
    exposure_most: int | None = None
    last_coups: Mapping[str, int] = field(default_factory=dict)  # a bet closes after this coup

    @property
    def kind(self) -> Scanner:
        return SCANNERS[self.scanner]

    @property
    def has_device(self) -> bool:
        return self.kind.fitted or self.camera
