"""How high a table's numbers may have gone, when the journal that knew is lost."""

from contextlib import suppress
from pathlib import Path

from controller.errors import CannotRun
from controller.journal.backups import backups_in, default_folder
from controller.journal.lease import Pulse
from controller.journal.reader import Reader, open_reader
from controller.journal.records import UNREADABLE, moment_of

# More than any table uses in a second.
_RATES = {"seq": 1000, "ledger": 20_000, "shoe": 1}
_UNKNOWN_SECONDS = 30 * 24 * 3600


def last_numbers(journal: Reader) -> Pulse:
    event, line = journal.last_numbered("event"), journal.last_numbered("ledger")
    start = journal.shoe_start()
    return Pulse(
        seq=(event.number or 0) if event else 0,
        ledger=(line.number or 0) if line else 0,
        shoe=start.shoe if start else 0,
    )


def highest(*pulses: Pulse) -> Pulse:
    """The first, with the highest of all their numbers."""
    numbers = {name: max(getattr(pulse, name) for pulse in pulses) for name in _RATES}
    return pulses[0].model_copy(update=numbers)


def seconds_since(backup: Reader, wall_ms: int) -> float:
    """Negative if this machine's clock is behind the backup's last record."""
    last = backup.input_before(backup.head()[0] + 1)
    return (wall_ms - moment_of(last).wall_ms) / 1000 if last else 0


def beyond(backup: Reader, wall_ms: int) -> Pulse:
    """Numbers that the table cannot have passed, however it dealt on after this backup.

    They also rise with the journal's age, which all its backups share. So each restore starts
    above the last, whichever backup it uses.
    """
    first = backup.input_after(0)
    if first is None:
        return Pulse()
    born_ms = min([shoe.earliest_ms for shoe in backup.archives()[:1]] + [moment_of(first).wall_ms])
    own, since = last_numbers(backup), seconds_since(backup, wall_ms)
    since = _UNKNOWN_SECONDS if since < 0 else since + 10
    age = (wall_ms - born_ms) / 1000 + 10
    numbers = {
        name: int(max(getattr(own, name) + rate * since, rate * age))
        for name, rate in _RATES.items()
    }
    return own.model_copy(update=numbers)


def dealt_on_here(backup: Reader, pulse: Pulse) -> bool:
    """Whether this lease was the table's after the backup, and so knows how far it got."""
    return bool(pulse.boot) and pulse.seq >= last_numbers(backup).seq


def reached(journal: Reader, path: Path, table: str, pulse: Pulse, wall_ms: int) -> Pulse:
    """`pulse` is the lease's. A backup that has become the journal knows that it is one."""
    last_id = journal.head()[0]
    if last_id and journal.mark("backup") == last_id and not dealt_on_here(journal, pulse):
        return highest(pulse.model_copy(update={"restored": True}), beyond(journal, wall_ms))
    if not last_id and not pulse.seq and (found := dict(backups_in(default_folder(path), table))):
        with suppress(CannotRun, *UNREADABLE), open_reader(found[max(found)]) as backup:
            return beyond(backup, wall_ms)
    return pulse
