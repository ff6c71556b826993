"""The computer that this runs on."""

import secrets
from functools import cache
from pathlib import Path


@cache
def boot_id() -> str:
    """Changes when the machine starts again, and its steady clock with it."""
    try:
        return Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    except OSError:
        return secrets.token_hex(16)
