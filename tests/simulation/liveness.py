"""The fourth promise. Holding every coup would keep the first, so play must also go on."""

from tests.simulation.faults import HARMLESS, survivable
from tests.simulation.promises import Broken


class Liveness:
    """Only the faults of this coup and the last may excuse the table."""

    def __init__(self, world):
        self._world, self._house = world, world.house
        self._first_of_shoe = True
        self._count_is_sound = True  # the table's count of the shoe should be right
        self.last_checked = None

    def shoe_changed(self, *, table_knows):
        self._first_of_shoe = True
        self._count_is_sound = table_knows and not self._world.coup.faults - HARMLESS

    def coup_over(self):
        self._first_of_shoe = False
        self._count_is_sound &= not self._world.coup.faults - HARMLESS

    def shoe_ended_early(self):
        if self._count_is_sound and not self._world.troubles:
            raise Broken(4, "the table ended a shoe that has coups left")
        self._world.coup.faults.add("miscounted")

    def betting_is_shut(self, screen, kept):
        table, why = self._house.table, screen["prompt"]["why"]
        pre_game = table["pre_game"] and (self._first_of_shoe or not self._count_is_sound)
        lapsed = table["betting_seconds"] and why == "why.no-more-bets"
        if not (self._world.troubles or kept or lapsed or (pre_game and why == "why.pre-game")):
            raise Broken(4, f"betting did not open by itself: {screen['prompt']}")

    def coup_settled(self, coup, given, actions):
        """`given` says that the coup got its result, after the dealer took `actions`."""
        world, house = self._world, self._house
        if world.lingering or not survivable(house, coup.faults):
            return
        self.last_checked = coup
        if world.count_doubted and not self._count_is_sound:
            return  # a foreign card, or an earlier mishap, has put the count out
        routine = {"turn", "cut-card"}
        routine |= {"key-card"} if house.keypad else set()
        routine |= {"confirm"} if house.confirms_every_result else set()
        helped = [name for name in actions if name not in routine]
        if helped or not given:
            faults = ", ".join(sorted(coup.faults)) or "no fault"
            raise Broken(4, f"true coup {coup.number} ({faults}) needed {helped or 'a result'}")
        world.totals["results that had to come unaided"] += 1
