"""What the daemon checks of its files, once a second."""

import shutil
from collections.abc import Callable

from controller.config.sections import JournalSettings
from controller.daemon.health import Condition
from controller.daemon.logs import log
from controller.journal.lease import Lease
from controller.journal.writer import DiskFailure, Journal


def tend_files(
    settings: JournalSettings, journal: Journal, lease: Lease, progress: Callable[[], None]
) -> Condition:
    """Puts back what has been deleted, and gives the disk's condition."""
    try:
        lease.renew()
        if not journal.is_in_place():
            journal.put_back(progress)
            log.warning("the journal's files were moved or deleted, and have been put back")
        free = shutil.disk_usage(settings.path.parent).free
    except (OSError, DiskFailure) as error:
        return Condition("failing", str(error))
    if free < settings.warn_megabytes << 20:
        return Condition("low", f"less than {settings.warn_megabytes} MB is free")
    return Condition("ok")
