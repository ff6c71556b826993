"""The files that a release stored. See the README beside them."""

import json
import tarfile

from tests.support.shared import ROOT

GOLDEN = ROOT / "tests/golden/08c7347"
PROCEDURE_2 = ROOT / "tests/golden/9f40a27"


def tables(pattern="*", release=GOLDEN):
    return sorted(path.name.removesuffix(".tar.xz") for path in release.glob(f"{pattern}.tar.xz"))


def unpack(name, folder, release=GOLDEN):
    """Gives the table's settings file. Its journal is table.db, beside that."""
    with tarfile.open(release / f"{name}.tar.xz") as tar:
        tar.extractall(folder, filter="data")
    return folder / "table.toml"


def said(folder, name):
    """What the release printed for an unpacked table, such as "export.jsonl"."""
    return [json.loads(line) for line in (folder / "said" / name).read_text().splitlines()]
