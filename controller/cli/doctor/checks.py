"""Every check of a table, in the order that they are shown."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from controller.cli.doctor import probes, storage
from controller.cli.doctor.bets import check_bets
from controller.cli.doctor.findings import Finding
from controller.cli.doctor.running import ask_table, check_reloaded
from controller.cli.doctor.studio import check_studio
from controller.config import load
from controller.journal.lease import is_held


def examine(config: Path) -> Iterator[Finding]:
    settings = load(config)
    yield Finding("settings", "ok", f"{config} describes table {settings.table.id}")
    yield from check_bets(settings.bets, settings.table.decks)
    yield from storage.check_permissions(config, settings)
    if is_held(settings.journal.path):
        yield from check_reloaded(config, settings)
        yield from ask_table(settings)
    else:
        yield Finding("table", "ok", "it is not running, so its devices were tried directly")
        yield probes.probe_scanner(settings.scanner)
        yield from probes.probe_camera(settings.camera.source, settings.camera.profile)
        yield from probes.probe_broker(settings.mqtt, settings.table.id)
        yield probes.probe_display(settings)
    if settings.studio.database:
        yield from check_studio(settings.studio.database, settings.table.id)
    if settings.display.speech != "off" and not shutil.which("espeak-ng"):
        detail = "display.speech is on, and espeak-ng is not installed"
        yield Finding("display", "fault", detail, "sudo apt install espeak-ng")
    yield storage.check_disk(settings)
    yield from storage.check_backups(settings.journal.path, settings.table.id)
    yield from storage.check_journal_and_clock(config, settings.journal.path)
