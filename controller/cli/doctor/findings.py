"""What the doctor finds."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    check: str
    status: Literal["ok", "warning", "fault"]  # with a warning, the table can still deal
    detail: str
    mend: str = ""
