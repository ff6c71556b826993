"""What every protocol must do."""

import tracemalloc
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from controller.game.cards import DECK
from firmware_protocol import PROTOCOLS, protocol_of
from firmware_protocol import messages as m

READS = [m.Read(card) for card in DECK]
SAID = {
    "angel-eye": [
        m.Started(), m.BurnSet("2C"), m.Burnt("JD", 1), m.Burnt(None), m.Drawn("player_1", None),
        m.Drawn("banker_3", "KH"), m.Erred(2), m.Erred(7, True), m.ExtraDrawn(None),
        m.ExtraDiscarded("7S"), m.Cleared(2), m.Shown("player_2", "AD"), m.CutCard(),
        m.Verdict("tie", True, False), m.Verdict("banker", False, True, on_six=True),
        m.Verdict("aborted"), m.ExtraKept("player_1", None), m.Locked(True), m.Locked(False),
        m.SettingChanged("0A", "0001"), m.StandingBy(),
    ],
    "bee-tek": [m.Alarm("E3 Card Not Read"), m.Alarm("W0x01", True), m.Unreadable(), *READS[::4]],
    "lines": [m.CutCard(), m.Unreadable(), m.Read("AS"), *READS[::4]],
}  # fmt: skip

pytestmark = pytest.mark.parametrize("name", PROTOCOLS)


def sent(name, messages):
    encoder = PROTOCOLS[name].encoder()
    return [b"".join(encoder.encode(message)) for message in messages]


def heard(name, *chunks):
    decoder = PROTOCOLS[name].decoder()
    frames = [frame for chunk in chunks for frame in decoder.feed(chunk)]
    return frames, decoder.frames, decoder.damaged, decoder.undecoded


def said(name, *chunks):
    return [frame.message for frame in heard(name, *chunks)[0]]


def test_every_message_comes_back_however_the_bytes_are_split(name):
    stream = b"".join(sent(name, SAID[name]))
    whole = heard(name, stream)
    assert [frame.message for frame in whole[0]] == SAID[name]
    assert all(stream.startswith(frame.raw, frame.offset) for frame in whole[0])
    for at in range(len(stream)):
        assert heard(name, stream[:at], stream[at:]) == whole
    assert heard(name, *(bytes([byte]) for byte in stream)) == whole


def test_noise_in_front_of_a_message_neither_loses_nor_changes_it(name):
    messages = [message for message in SAID[name] if message != m.Unreadable()]
    frames, _, damaged, _ = heard(
        name, *(b"\xff\xff\x00\xc5\xfc" + one for one in sent(name, messages))
    )
    assert [frame.message for frame in frames] == messages
    assert damaged == len(messages)


def test_any_noise_may_raise_a_doubt_but_never_changes_the_card(name):
    random = Random(1)
    message = m.Shown("player_1", "TH") if name == "angel-eye" else m.Read("TH")
    (data,) = sent(name, [message])
    for _ in range(2000):
        noise = b"\xff" + random.randbytes(5).translate(None, b"\r\n\t\x03")
        assert said(name, noise + data) in ([message], [m.Garbled(), message])


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(data=st.data())
def test_arbitrary_bytes_give_the_same_whatever_the_split(name, data):
    stream = b"".join(sent(name, SAID[name]))
    scraps = st.builds(
        lambda at, size: stream[at : at + size], st.integers(0, 300), st.integers(0, 40)
    )
    chunks = data.draw(st.lists(scraps | st.binary(max_size=20) | st.just(b"x" * 300), max_size=12))
    assert heard(name, *chunks) == heard(name, b"".join(chunks))


@pytest.mark.parametrize("filler", [b"\x051D", b"[Game]<Alarm:", b"A", b"\x15"])
def test_a_message_that_never_ends_takes_bounded_memory(name, filler):
    decoder = PROTOCOLS[name].decoder()
    tracemalloc.start()
    decoder.feed(filler)
    for _ in range(300):
        assert decoder.feed(b"\x81" * 1000) == []
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 30_000
    assert decoder.undecoded > 299_000


def test_resuming_drops_a_half_read_frame(name):
    first, second = sent(name, SAID[name][-2:])
    decoder = PROTOCOLS[name].decoder()
    decoder.feed(first[:2])
    decoder.resume(b"")
    assert [frame.message for frame in decoder.feed(second)] == SAID[name][-1:]
    assert decoder.damaged == 0


def test_no_other_protocol_decodes_and_the_right_one_can_be_named(name):
    stream = b"".join(sent(name, SAID[name]))
    assert protocol_of(stream) == name
    for other in PROTOCOLS.keys() - {name}:
        _, frames, _, undecoded = heard(other, stream)
        assert (frames, undecoded) == (0, len(stream))
