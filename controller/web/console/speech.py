"""The table's words as sound, made by espeak-ng and played by the console."""

import subprocess
from collections.abc import Mapping
from functools import lru_cache

from controller.web.common.guard import Refused
from controller.words import worded

VOICES = {
    "en": "en-gb",
    "zh-Hans": "cmn-latn-pinyin",
    "zh-Hant": "cmn-latn-pinyin",
    "ko": "ko",
    "es": "es",
}
LONGEST_SECONDS = 5


def spoken(language: str, key: str, given: Mapping[str, str]) -> bytes:
    """A WAV file. Only the catalogue's words and small numbers can be said."""
    try:
        args = {
            name: value if name in ("hand", "slot") else int(value[:4])
            for name, value in given.items()
        }
        voice = VOICES[language]
        text = worded({"say": key, "why": None, "args": args}, language)["text"]
    except (KeyError, ValueError):
        raise Refused("unknown", "the catalogues have no such words") from None
    try:
        return _synthesise(voice, text)
    except (OSError, subprocess.SubprocessError) as error:
        raise Refused("unavailable", f"speech needs espeak-ng: {error}") from error


@lru_cache(maxsize=32)
def _synthesise(voice: str, text: str) -> bytes:
    command = ["espeak-ng", "-v", voice, "-b", "1", "--stdin", "--stdout"]
    return subprocess.run(
        command, input=text.encode(), capture_output=True, check=True, timeout=LONGEST_SECONDS
    ).stdout
