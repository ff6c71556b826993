"""Who is signed in, and how often a PIN may be tried."""

import asyncio
import math
import secrets
import time
from collections.abc import Callable, Iterable

from controller.config import pins
from controller.config.display import StaffMember
from controller.web.common.guard import Refused

FREE_TRIES = 5
FIRST_LOCK_SECONDS = 30
LONGEST_LOCK_SECONDS = 900
SHIFT_SECONDS = 12 * 3600
MOST_SESSIONS = 100


class Staff:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.members: dict[str, StaffMember] = {}
        self._clock = clock
        self._sessions: dict[str, tuple[StaffMember, float]] = {}
        self._misses: dict[tuple[str, bool], tuple[int, float]] = {}
        self._one_at_a_time = asyncio.Lock()

    def appoint(self, members: Iterable[StaffMember]) -> None:
        """Whoever is still on the staff stays signed in, in the role that they now have."""
        self.members = {member.name: member for member in members}
        self._sessions = {
            token: (self.members[member.name], until)
            for token, (member, until) in self._sessions.items()
            if member.name in self.members
        }

    async def prove(self, name: str, pin: str, *, local: bool) -> StaffMember:
        """Misses from the network are counted apart, so they cannot lock the table's own screen."""
        member, key = self.members.get(name), (name, local)
        if member is None:
            raise Refused("wrong-pin", "wrong name or PIN")
        async with self._one_at_a_time:
            misses, locked_until = self._misses.get(key, (0, 0))
            if (seconds := math.ceil(locked_until - self._clock())) > 0:
                raise Refused("locked", f"too many tries; wait {seconds} s", seconds=seconds)
            self._misses[key] = (misses + 1, self._clock() + _lock_seconds(misses + 1))
            if not await asyncio.to_thread(pins.matches, pin, member.pin_hash):
                raise Refused("wrong-pin", "wrong name or PIN")
            del self._misses[key]
        if name not in self.members:  # struck off while the PIN was checked
            raise Refused("wrong-pin", "wrong name or PIN")
        return self.members[name]

    def sign_in(self, member: StaffMember) -> str:
        if len(self._sessions) == MOST_SESSIONS:
            del self._sessions[next(iter(self._sessions))]
        token = secrets.token_urlsafe(32)
        self._sessions[token] = (member, self._clock() + SHIFT_SECONDS)
        return token

    def sign_out(self, token: str) -> None:
        self._sessions.pop(token, None)

    def signed_in(self, token: str) -> StaffMember | None:
        member, until = self._sessions.get(token, (None, 0))
        return member if self._clock() < until else None


def _lock_seconds(misses: int) -> int:
    if misses < FREE_TRIES:
        return 0
    return min(FIRST_LOCK_SECONDS << (misses - FREE_TRIES), LONGEST_LOCK_SECONDS)
