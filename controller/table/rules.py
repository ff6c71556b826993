"""What a house may choose. These are journalled, so a replay needs no settings file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from controller.game.bets import Pays

# Longer than this, a whole coup can go by, and two coups can splice with no jump in sequence.
SAFE_BLIND_MS = 10_000


@dataclass(frozen=True)
class HouseRules:
    # A "shoe" follows the game and gives a verdict; a "reader" only names cards.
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
