import asyncio
import tomllib

import pytest

from controller.config import load, pins
from controller.config.display import StaffMember
from controller.errors import CannotRun
from controller.web.common.guard import Refused
from controller.web.console.staff import SHIFT_SECONDS, Staff
from tests.support.console import PINS, STAFF
from tests.support.rig import tableside, toml


def test_guessing_is_slowed_more_and_more_even_all_at_once():
    clock = [0]
    staff = Staff(lambda: clock[0])
    staff.appoint([StaffMember(**STAFF[0])])

    async def attempt(pin, local=False):
        try:
            return (await staff.prove("Dealer A", pin, local=local)).name
        except Refused as refused:
            return refused.body.get("seconds", "wrong")

    async def guess():
        assert await asyncio.gather(*map(attempt, "0" * 7)) == ["wrong"] * 5 + [30, 30]
        assert await attempt(PINS["Dealer A"]) == 30
        assert await attempt(PINS["Dealer A"], local=True) == "Dealer A"
        clock[0] = 30
        assert [await attempt("0"), await attempt("0")] == ["wrong", 60]
        clock[0] = 90
        assert await attempt(PINS["Dealer A"]) == "Dealer A"

    asyncio.run(guess())
    token = staff.sign_in(staff.members["Dealer A"])
    assert staff.signed_in(token).name == "Dealer A"
    clock[0] += SHIFT_SECONDS
    assert staff.signed_in(token) is None


def test_the_pin_command_gives_a_line_for_the_settings():
    line = tomllib.loads(tableside("pin", input="0042\n").stdout)
    stored = StaffMember(name="A", **line).pin_hash
    assert (pins.matches("0042", stored), pins.matches("42", stored)) == (True, False)
    refused = tableside("pin", input="12a\n")
    assert (refused.returncode, "4 to 12 digits" in refused.stderr) == (2, True)


def settings(tmp_path, **display):
    path = tmp_path / "table.toml"
    path.write_text(f'table.id = "t1"\nscanner.protocol = "manual"\ndisplay = {toml(display)}\n')
    return load(path).display


@pytest.mark.parametrize(
    ("display", "message"),
    [
        ({"host": "0.0.0.0"}, "0.0.0.0 lets other machines in"),
        ({"host": "::"}, ":: lets other machines in"),
        ({"names": ["proxy.example"]}, "proxy.example lets other machines in"),
        ({"staff": [STAFF[1], STAFF[1]]}, "Pit B is listed 2 times"),
        ({"staff": STAFF[:1]}, "nobody could void"),
        ({"staff": [{"name": "A", "pin_hash": 1234}]}, "make one with `tableside pin`"),
        ({"language": "fr"}, "display.language"),
    ],
)
def test_unsafe_or_unusable_settings_are_refused(tmp_path, display, message):
    with pytest.raises(CannotRun, match=message):
        settings(tmp_path, **display)


def test_the_network_is_allowed_with_staff_or_read_only(tmp_path):
    assert settings(tmp_path, host="0.0.0.0", staff=STAFF).staff[1].role == "supervisor"
    assert settings(tmp_path, host="::", read_only=True, language="ZH_hant").language == "zh-Hant"
