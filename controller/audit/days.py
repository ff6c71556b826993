"""A day of play, which runs from one closing hour to the next in the studio's time zone."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from controller.errors import CannotRun

DAY = timedelta(days=1)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Days(NamedTuple):
    """A day bears the date on which most of it falls."""

    zone: tzinfo = UTC
    closes: time = time()

    def opening_ms(self, day: date) -> int:
        day -= DAY * (self.closes > time(12))
        return round(datetime.combine(day, self.closes, self.zone).timestamp() * 1000)

    def closing_ms(self, day: date) -> int:
        return self.opening_ms(day + DAY)

    def day_of(self, wall_ms: int) -> date:
        day = self.local(wall_ms).date() - DAY
        while self.closing_ms(day) <= wall_ms:
            day += DAY
        return day

    def whole_day(self, since_ms: float, until_ms: float) -> date | None:
        """The day that is just this time, if one is."""
        with suppress(OverflowError, ValueError):
            day = self.day_of(round(since_ms))
            if (self.opening_ms(day), self.closing_ms(day)) == (since_ms, until_ms):
                return day
        return None

    def local(self, wall_ms: float) -> datetime:
        return (_EPOCH + timedelta(milliseconds=wall_ms)).astimezone(self.zone)

    def changed(self, zone: str | None, closes: str | None) -> "Days":
        return Days(
            self.zone if zone is None else time_zone(zone),
            self.closes if closes is None else _closing_hour(closes),
        )


def time_zone(name: str) -> tzinfo:
    wanted = name.strip().replace(" ", "_").casefold()
    if wanted == "utc":
        return UTC
    for known in available_timezones():
        if known.casefold() == wanted:
            return ZoneInfo(known)
    raise CannotRun(
        f"there is no time zone {name!r}; write one such as Asia/Manila or UTC. "
        "`timedatectl list-timezones` lists them"
    )


def _closing_hour(text: str) -> time:
    written = re.fullmatch(r"([01]?[0-9]|2[0-3])(?::([0-5][0-9]))?|24(?::00)?", text.strip())
    if not written:
        raise CannotRun(f"--closing-hour {text!r} is not a time of day; write 06:00 or 23:30")
    return time(int(written[1] or 0), int(written[2] or 0))
