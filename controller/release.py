"""Which release this is."""

import subprocess
from functools import cache
from importlib.metadata import version
from pathlib import Path

_PACKAGE = Path(__file__).parent


@cache
def release() -> str:
    return version("tableside")


@cache
def commit() -> str | None:
    """Known in a clone, and where `install.sh` has noted it beside the code."""
    noted = _PACKAGE / "COMMIT"
    if noted.exists():
        return noted.read_text().strip()
    if not (_PACKAGE.parent / ".git").exists():
        return None
    command = ["git", "-C", str(_PACKAGE), "describe", "--always", "--dirty", "--exclude=*"]
    try:
        return subprocess.run(command, capture_output=True, text=True).stdout.strip() or None
    except OSError:
        return None
