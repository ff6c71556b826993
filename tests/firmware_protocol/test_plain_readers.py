import pytest

from firmware_protocol import PROTOCOLS
from firmware_protocol.messages import Alarm, CutCard, Garbled, Read, Unreadable
from firmware_protocol.names import parse_card


def said(name, data, codes=None):
    return [frame.message for frame in PROTOCOLS[name].decoder(codes).feed(data)]


def test_card_names():
    assert {parse_card(text) for text in ("10h", "Th", "H10", "10♥", " ♥\ufe0fT ")} == {"TH"}
    assert [parse_card(text) for text in ("k", "10", "7?")] == ["K?", "T?", "7?"]
    assert {parse_card(text) for text in ("", "1H", "0", "11S", "AA", "H", "ASS")} == {None}


@pytest.mark.parametrize(
    ("data", "messages"),
    [
        (b"AS\r10h\nSA\r\n10\xe2\x99\xa5\n", [Read("AS"), Read("TH"), Read("AS"), Read("TH")]),
        (b"1010\r2100\r3020\r4130\r", [Read("AS"), Read("TH"), Read("2C"), Read("KD")]),
        (b"\x02 KD\x03\r\n\r\ncut\n", [Read("KD"), CutCard()]),
        (b"7\n4140\n??\nREADS\n", [Unreadable()] * 4),
        (b"\xff\xfe\r\n", []),
        (b"~AS\n", [Read("AS")]),
        (b"1\xffH\n", [Garbled()]),
        (b"\xff0H\n", [Garbled()]),
        (b"AS\xffKD\n", [Garbled(), Read("KD")]),
        (b"A\xffKD\n", [Garbled(), Read("KD")]),
    ],
)
def test_lines(data, messages):
    assert said("lines", data) == messages


def test_a_table_replaces_the_built_in_codes_and_half_a_code_is_no_other_card():
    codes = {"1": "AS", "11": "JS", "x2": "2S"}
    assert said("lines", b"1\n11\nx2\nX2\nKD\n\xff1\n\xffx2\n", codes) == [
        Read("AS"), Read("JS"), Read("2S"), Unreadable(), Unreadable(), Garbled(), Read("2S"),
    ]  # fmt: skip
    assert PROTOCOLS["lines"].encoder(codes).encode(Read("JS")) == [b"11\r\n"]


@pytest.mark.parametrize(
    ("data", "messages"),
    [
        (b" [Game]<Card:4S> [Manual Burn Cards]<Card:10H>\r\n", [Read("4S"), Read("TH")]),
        (b" [Game]<Game>  [Manual Burn Cards]<Game> ", [Unreadable()] * 2),
        (b" [Game]<Alarm:E3 Card Not Read> ", [Alarm("E3 Card Not Read")]),
        (b"<W0x01>", [Alarm("W0x01", warning=True)]),
        (b" [Ga\xffe]<Card:4S> ", [Read("4S")]),
        (b" [Game]<Card:1H> ", [Garbled()]),
        (b" [Game]<Card:4S ", [Garbled()]),
        (b" [Game] [Game]<Card:5S> ", [Garbled(), Read("5S")]),
        (b"4S>  [Game]<Card:5S> ", [Garbled(), Read("5S")]),
        (b"\xff>\xfe", []),
    ],
)
def test_bee_tek(data, messages):
    assert said("bee-tek", data) == messages


@pytest.mark.parametrize(
    ("name", "card", "following"),
    [
        ("bee-tek", b" [Game]<Card:10H> ", b" [Game]<Card:5S> "),
        ("bee-tek", b" [Manual Burn Cards]<Card:TH> ", b" [Manual Burn Cards]<Card:5S> "),
        ("lines", b"TH\r\n", b"5S\r\n"),
        ("lines", b"10H\r", b"5S\r"),
        ("lines", b"H10\n", b"S5\n"),
        ("lines", b"2100\r", b"1050\r"),
    ],
)
def test_a_card_with_a_byte_lost_or_spoilt_is_right_or_in_doubt(name, card, following):
    for at in range(len(card)):
        for instead in (b"", b"\xff", b"\x00"):
            first, *_ = said(name, card[:at] + instead + card[at + 1 :] + following)
            assert first in (Read("TH"), Garbled(), Unreadable())


@pytest.mark.parametrize("word", [b"NOREAD", b"NO READ", b"BAD", b"ERROR", b"ERR 2D", b"?", b"7"])
@pytest.mark.parametrize("noise", [b"\xff", b"\x00\x00", b"\xff\xff\xff\xff\xc5\xfc"])
def test_noise_in_front_of_a_failed_read_neither_hides_it_nor_makes_it_a_card(noise, word):
    assert said("lines", noise + word + b"\r\n")[:1] == [Garbled()]


def test_nor_does_noise_in_front_of_a_damaged_one():
    for at in range(6):
        word = b"NOREAD"[:at] + b"\xc5" + b"NOREAD"[at + 1 :]
        assert said("lines", b"\xff\xff\xfc" + word + b"\r\n")[:1] == [Garbled()], word
