import pytest

from controller.cli.doctor.detection import RATES, Scanner, recognise
from firmware_protocol import PROTOCOLS
from firmware_protocol.messages import Drawn, Read, Started
from firmware_protocol.names import RANKS
from tests.support.shared import shared
from tests.support.uart import heard

DECK = [rank + suit for rank in RANKS for suit in "SHDC"]


def one_card(protocol, card):
    message = Drawn("player_1", card) if protocol == "angel-eye" else Read(card)
    return b"".join(PROTOCOLS[protocol].encoder().encode(message))


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.long
def test_any_one_card_is_known_at_its_own_rate_and_at_no_other(protocol):
    # What is heard depends only on the ratio of the rates.
    pairs = {sent / rate: (sent, rate) for sent in RATES for rate in RATES}.values()
    for card in DECK:
        data = one_card(protocol, card)
        for sent, rate in pairs:
            expected = Scanner(protocol, rate) if sent == rate else None
            assert recognise(heard(data, sent, rate), rate) == expected, (card, sent, rate)


def test_power_up_noise_does_not_hide_a_shoe():
    noise = bytes.fromhex("ffffffffc5fc")
    started = b"".join(PROTOCOLS["angel-eye"].encoder().encode(Started()))
    assert recognise(noise, 4800) is None
    assert recognise(noise + started, 4800) == Scanner("angel-eye", 4800)


def test_a_real_capture_is_an_angel_eye():
    data = shared("scanners/angel_long_session.bin").read_bytes()
    assert recognise(data, 4800) == Scanner("angel-eye", 4800)


@pytest.mark.parametrize("data", [b"X-99812\r", b"\x0288213\x03\r\n", b"abc\nabd\n"])
def test_a_reader_with_codes_of_its_own_is_told_apart(data):
    assert recognise(data, 9600) == Scanner("lines", 9600, needs_codes=True)


def test_a_code_that_turns_up_in_noise_is_not_a_reader():
    assert recognise(b"\xf8\x80\x00\xfeAS\r\xe6\x98", 9600) is None
