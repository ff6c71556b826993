"""Opening what an audit command was asked about: tables' journals, or a studio's database."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

import typer

from controller.audit.days import Days, time_zone
from controller.audit.options import say, warn_of_password
from controller.config import Settings, load
from controller.errors import CannotRun
from controller.journal.files import belongs_to
from controller.journal.shoes import open_trail
from controller.journal.trail import Trail


class Sources(NamedTuple):
    trails: list[Trail]
    days: Days
    settings: Mapping[Path, Settings]  # by their files; a studio has none

    @property
    def several(self) -> bool:
        """Whether to speak of tables, even if a studio has only one."""
        return len(self.settings) != 1

    @property
    def name(self) -> str:
        return self.trails[0].table if len(self.trails) == 1 else "studio"

    @property
    def flaws(self) -> list[str]:
        return [
            f"table {trail.table}: {flaw}" if self.several else flaw
            for trail in self.trails
            for flaw in trail.flaws
        ]

    def pictures(self, table: str) -> Path | None:
        tables = (each for each in self.settings.values() if each.table.id == table)
        return next((each.camera.pictures for each in tables), None)

    def check_output(self, output: Path) -> None:
        for config, settings in self.settings.items():
            if belongs_to(output, settings.journal.path) or output.resolve() == config.resolve():
                raise CannotRun(f"{output} is one of the table's own files; name another")
        if output.is_symlink() or (output.exists() and not output.is_file()):
            raise CannotRun(f"{output} is a folder, link or device; name an ordinary file")

    def exit_if_flawed(self) -> None:
        for flaw in self.flaws:
            say(f"warning: {flaw}")
        if self.flaws:
            say("what was given may be incomplete or untrue; run `tableside verify`")
            raise typer.Exit(1)


@contextmanager
def open_sources(
    configs: Sequence[Path] | None, studio: str | None, tables: Sequence[str] | None
) -> Iterator[Sources]:
    settings = settings_of(configs, studio, tables)
    with ExitStack() as stack:
        if studio is None:
            opened = (open_trail(each.journal.path, each.table.id) for each in settings.values())
            yield Sources([*map(stack.enter_context, opened)], Days(), settings)
            return
        from controller.studio import reading  # its driver is optional
        from controller.studio.connecting import connect

        warn_of_password(studio)
        db = stack.enter_context(connect(studio))
        zone, closes = reading.day_of_studio(db)
        if not (names := reading.table_names(db)):
            raise CannotRun(
                "the studio has no table that this role may read; "
                "see `tableside studio add-auditor`"
            )
        trails: list[Trail] = [reading.StudioTrail(db, name) for name in _chosen(names, tables)]
        yield Sources(trails, Days(time_zone(zone), closes), {})


def settings_of(
    configs: Sequence[Path] | None, studio: str | None, tables: Sequence[str] | None
) -> dict[Path, Settings]:
    if bool(configs) == (studio is not None):
        raise CannotRun("give either --config FILE for a table, or --studio URL for a studio")
    settings = {config: load(config) for config in configs or ()}
    names = [each.table.id for each in settings.values()]
    for name in {name for name in names if names.count(name) > 1}:
        raise CannotRun(f"two of the settings files are for table {name}; give one of them")
    chosen = _chosen(names, tables) if names else []
    return {config: each for config, each in settings.items() if each.table.id in chosen}


def _chosen(names: list[str], wanted: Sequence[str] | None) -> list[str]:
    for name in sorted(set(wanted or ()) - set(names)):
        raise CannotRun(f"there is no table {name!r} to read; the tables are {', '.join(names)}")
    return [name for name in names if not wanted or name in wanted]
