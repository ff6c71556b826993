"""Baccarat as the rule book has it. This shares no code with the product."""

from dataclasses import dataclass, field

PLACES = ("player_1", "banker_1", "player_2", "banker_2", "player_3", "banker_3")
PACK = [rank + suit for rank in "A23456789TJQK" for suit in "SHDC"]

# A row for each of Banker's totals, and a column for each worth of Player's third card.
_BANKER = (
    "DDDDDDDDDD",
    "DDDDDDDDDD",
    "DDDDDDDDDD",
    "DDDDDDDD-D",
    "--DDDDDD--",
    "----DDDD--",
    "------DD--",
    "----------",
)


def worth(card):
    return "A23456789".find(card[0]) + 1


def score(hand):
    return sum(map(worth, hand)) % 10


def hands(felt):
    return tuple([felt[place] for place in PLACES[side::2] if place in felt] for side in (0, 1))


def next_place(felt):
    if len(felt) < 4:
        return PLACES[len(felt)]
    player, banker = hands(felt)
    player_two, banker_two = score(player[:2]), score(banker[:2])
    if len(banker) == 3 or max(player_two, banker_two) > 7:
        return None
    if len(player) == 3:
        return "banker_3" if _BANKER[banker_two][worth(player[2])] == "D" else None
    if player_two < 6:
        return "player_3"
    return "banker_3" if banker_two < 6 else None


def outcome(player, banker):
    lead = score(player) - score(banker)
    return {
        "player": player,
        "banker": banker,
        "player_total": score(player),
        "banker_total": score(banker),
        "winner": "tie" if lead == 0 else "player" if lead > 0 else "banker",
        "player_pair": player[0][0] == player[1][0],
        "banker_pair": banker[0][0] == banker[1][0],
    }


def returns(bet, stake, end, variant):
    """What a stake brings back, itself included, rounded down."""
    if bet.endswith("_pair"):
        return 12 * stake * end[bet]
    if end["winner"] == "tie":
        return 9 * stake if bet == "tie" else stake
    if end["winner"] != bet:
        return 0
    if bet == "banker":
        if variant == "commission":
            return stake * 195 // 100
        if variant == "no-commission" and end["banker_total"] == 6:
            return stake * 3 // 2
        if variant == "ez" and end["banker_total"] == 7 and len(end["banker"]) == 3:
            return stake
    return 2 * stake


@dataclass
class TrueCoup:
    """A coup as it was really dealt."""

    number: int
    cards: dict = field(default_factory=dict)  # by place, as the order out of the shoe gives
    begun_ms: int | None = None
    known_ms: int | None = None  # from when a bet on it would be a bet on a known card
    end: dict | None = None  # `None` until its last card is out, and for good if it is abandoned
    faults: set = field(default_factory=set)
    camera_lag_ms: int = 0  # if the camera is the only witness of its first card
    first_card_unheard: bool = False  # it was lost on a line that looked idle
    opened_unseen: bool = False  # by a kept card, which lies face down until the next is read
    kept_unheard: bool = False  # it was seen as an overdraw, of which no frame arrived
