"""Who won each coup of a recording, shoe by shoe, whether or not it has the cards."""

from collections import Counter
from collections.abc import Iterable, Iterator

from controller.game.cards import total
from controller.game.tableau import Winner, breach, hands_of, winner_of
from controller.rehearsal.recordings.coups import Coup, coups_of
from controller.rehearsal.recordings.items import Cardless, Item, NewShoe, Skipped, Stated


def outcomes_of(items: Iterable[Item], others: Counter[str]) -> Iterator[list[Winner]]:
    """`others` counts what left no mark, and what is in doubt."""
    shoe: list[Winner] = []
    for part in coups_of(items):
        if isinstance(part, NewShoe) and shoe:
            yield shoe
            shoe = []
        elif isinstance(part, Skipped):
            others["not a coup"] += 1
        elif isinstance(part, Coup | Cardless):
            dealt = _by_the_cards(part) if isinstance(part, Coup) else None
            winner = part.winner or dealt
            if winner is None or winner == "aborted":
                others["void, or no winner"] += 1
            else:
                others["marked as written, against its cards"] += dealt not in (None, winner)
                shoe.append(winner)
    if shoe:
        yield shoe


def _by_the_cards(coup: Coup) -> Stated | None:
    player, banker = hands_of(coup.laid)
    return None if breach(player, banker) else winner_of(total(player), total(banker))
