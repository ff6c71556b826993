import json
import re
from typing import get_args

import pytest

from controller.config.display import LANGUAGES
from controller.daemon.health import Device
from controller.game.bets import BETS
from controller.table.inputs import ActionName
from controller.words import catalogue
from tests.support.shared import ROOT


def placeholders(language):
    return {key: set(re.findall(r"\{(\w*)\}", text)) for key, text in catalogue(language).items()}


@pytest.mark.parametrize("language", LANGUAGES[1:])
def test_every_catalogue_has_the_same_keys_and_placeholders(language):
    assert placeholders(language) == placeholders("en")
    assert all(catalogue(language).values())


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_catalogue_has_a_key_twice(language):
    text = (ROOT / "controller" / "words" / f"{language}.json").read_text(encoding="utf-8")
    assert len(json.loads(text, object_pairs_hook=list)) == len(catalogue(language))


def test_all_that_the_pages_name_is_in_the_catalogue():
    kinds = "|".join({key.split(".")[0] for key in catalogue("en")})
    files = (ROOT / "controller" / "web").glob("*/static/*")
    source = "".join(path.read_text() for path in files if path.suffix != ".css")
    named = set(re.findall(rf'"((?:{kinds})\.[\w-]+)"', source))
    named |= {f"do.{name}" for name in get_args(ActionName)} | {f"bet.{bet}" for bet in BETS}
    named |= {f"device.{name}" for name in get_args(Device)}
    assert len(named) > 80
    assert named <= catalogue("en").keys()
