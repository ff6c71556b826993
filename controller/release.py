"""Which release this is."""

import json
import subprocess
import sys
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

__version__ = "0.2.0"
_PACKAGE = Path(__file__).parent


def release() -> str:
    return __version__


@cache
def commit() -> str | None:
    """Known in a clone, and after an install from a clone by `install.sh` or from a git URL."""
    if not (_PACKAGE.parent / ".git").exists():
        noted = Path(sys.prefix, "COMMIT")
        if noted.exists():
            return noted.read_text().strip()
        origin = json.loads(distribution("tableside").read_text("direct_url.json") or "{}")
        return str(origin["vcs_info"]["commit_id"][:7]) if "vcs_info" in origin else None
    command = ["git", "-C", str(_PACKAGE), "describe", "--always", "--dirty", "--exclude=*"]
    try:
        return subprocess.run(command, capture_output=True, text=True).stdout.strip() or None
    except OSError:
        return None


def described() -> str:
    return f"tableside {release()}" + (f", commit {commit()}" if commit() else "")
