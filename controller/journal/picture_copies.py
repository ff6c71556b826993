"""Taking the camera's pictures along with a backup, and bringing them back."""

import hashlib
import shutil
from pathlib import Path
from typing import NamedTuple

from controller.errors import CannotRun
from controller.journal.backups import RESERVE_BYTES
from controller.journal.files import make_folder, make_private, replacing
from controller.journal.shoes import open_trail


class Copied(NamedTuple):
    pictures: int
    altered: list[str]  # these do not match their hashes, and were not copied


def beside(backup: Path) -> Path:
    """Backups in one folder share it: no two pictures have the same name."""
    return backup.parent / "pictures"


def copy_pictures(journal: Path, source: Path, destination: Path) -> Copied:
    """Those that the journal names, `source` has, and `destination` lacks."""
    waiting = {path.name for path in source.glob("*.jpg") if not (destination / path.name).exists()}
    count, altered = 0, []
    for name, digest in _hashes(journal, waiting).items():
        try:
            picture = (source / name).read_bytes()
        except FileNotFoundError:
            continue  # it has just aged out
        except OSError as error:
            raise CannotRun(f"cannot read {source / name}: {error.strerror}") from error
        if digest not in (None, hashlib.sha256(picture).hexdigest()):
            altered.append(name)
            continue
        make_folder(destination)
        if shutil.disk_usage(destination).free < len(picture) + RESERVE_BYTES:
            raise CannotRun(f"{destination} is nearly full, so only {count:,} pictures were copied")
        with replacing(destination / name) as draft:
            make_private(draft)
            draft.write_bytes(picture)
        count += 1
    return Copied(count, altered)


def _hashes(journal: Path, names: set[str]) -> dict[str, str | None]:
    """Names rise with time, so the search goes back only as far as the lowest."""
    found: dict[str, str | None] = {}
    lowest = min(names, default=None)
    with open_trail(journal, "") as trail:
        for shoe in reversed(trail.shoes) if lowest else ():
            facts = (fact for step in trail.steps(shoe) for fact in step.facts)
            taken = {
                f.fields["picture"]: f.fields.get("sha256") for f in facts if f.type == "picture"
            }
            found |= {name: digest for name, digest in taken.items() if name in names}
            if len(found) == len(names) or (taken and max(taken) < (lowest or "")):
                break
    return found
