"""The commented settings file that `init` writes."""

import os
import tempfile
import textwrap
from collections.abc import Mapping
from pathlib import Path

from controller.config import Settings, load
from controller.config.reference import Part, as_toml, parts
from controller.errors import CannotRun

Chosen = Mapping[str, Mapping[str, object]]  # by section, then key; `None` is not chosen

_HEADING = """\
# One table's settings. A line such as "#decks = 8" shows a default: to change it, remove
# the # and edit the value. Then run `tableside reload`, which says if a restart is needed.
# Relative paths start at this folder.
"""


def settings_text(chosen: Chosen) -> str:
    return "\n".join([_HEADING, *(_section(part, chosen.get(part.name, {})) for part in parts())])


def check_settings(path: Path, chosen: Chosen) -> Settings:
    """Try the file in the place where it will go, and leave nothing behind."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=path.parent) as trial:
            trial.write(settings_text(chosen))
            trial.flush()
            try:
                return load(Path(trial.name))
            except CannotRun as error:
                raise CannotRun(str(error).removeprefix(f"{trial.name}: ")) from error
    except OSError as error:
        raise CannotRun(f"cannot write in {path.parent}: {error.strerror}") from error
    except UnicodeError as error:
        raise CannotRun("an answer is not UTF-8 text") from error


def write_settings(path: Path, chosen: Chosen) -> None:
    try:
        # It will hold the broker's password.
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            if os.geteuid() == 0:  # under sudo, the table's user must still be able to read it
                folder = path.parent.stat()
                os.fchown(file.fileno(), folder.st_uid, folder.st_gid)
            file.write(settings_text(chosen).encode())
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise CannotRun(f"cannot write {path}: {error.strerror}") from error


def _section(part: Part, chosen: Mapping[str, object]) -> str:
    lines = [*_comment(part.meaning), f"#{part.header}" if part.repeats else part.header, ""]
    for setting in part.settings:
        lines += _comment(setting.meaning)
        if (value := chosen.get(setting.key)) is not None:
            lines += [f"{setting.key} = {as_toml(value)}", ""]
        else:
            lines += [f"#{setting.key} = {setting.default or ''}".rstrip(), ""]
    return "\n".join(lines)


def _comment(text: str) -> list[str]:
    return [f"# {line}" for line in textwrap.wrap(text, 88, break_on_hyphens=False)]
