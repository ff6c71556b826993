"""The table's words, from one catalogue a language."""

import json
import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def catalogue(language: str) -> Mapping[str, str]:
    words: dict[str, str] = json.loads(files(__name__).joinpath(f"{language}.json").read_bytes())
    return words


def worded(prompt: Mapping[str, Any], language: str = "en") -> dict[str, Any]:
    """A prompt from a view, with its `text` and `reason` spelt out."""
    words = catalogue(language)
    args = {
        name: words[f"{name}.{value}"] if name in ("hand", "slot") else value
        for name, value in prompt["args"].items()
    }
    reason = words[prompt["why"]].format_map(args) if prompt["why"] else None
    return {**prompt, "text": words[prompt["say"]].format_map(args), "reason": reason}


def counted(number: int, what: str) -> str:
    """In English: "1 shoe", "2 rows with no cards"."""
    noun, rest = re.split(r"(?= with| passed|$)", what, maxsplit=1)
    plural = noun[:-1] + "ies" if noun.endswith("y") else noun + "s"
    return f"{number:,} {noun if number == 1 else plural}{rest}"
