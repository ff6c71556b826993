from collections import Counter
from functools import reduce
from operator import xor

import pytest

from firmware_protocol import angel_eye
from firmware_protocol import messages as m
from tests.support.shared import shared


def frame(text):
    checked = text + b"\x03"
    return b"\x05" + checked + b"%02X" % reduce(xor, checked)


def said(*frames):
    return [found.message for found in angel_eye.Decoder().feed(b"".join(frames))]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"0S", m.Started()),
        (b"1D\x81\x80", m.Drawn("player_1", None)),
        (b"1D\x93\xcd", m.Drawn("banker_3", "KH")),
        (b"6I\x82\xb2", m.Shown("player_2", "2S")),
        (b"6I\x91\x9a", m.Shown("banker_1", "TD")),
        (b"1D\xc0\xa1", m.BurnSet("AC")),
        (b"2D\xd9\x80", m.Burnt(None, 9)),
        (b"2G\xc2", m.Verdict("banker", False, True)),
        (b"2G\x91", m.Verdict("player", True, False)),
        (b"2G\xd0", m.Verdict("banker", on_six=True)),
        (b"1E\xc7", m.Erred(7, halted=True)),
        (b"1L\x01", m.Locked(True)),
        (b"1Z\x80", m.Unknown()),
    ],
)
def test_frames_mean_what_the_shoe_means(text, message):
    assert said(frame(text)) == [message]


@pytest.mark.parametrize(
    "text",
    [b"0P", b"1D\x81", b"1D\x81\x80\x00", b"1D\x84\x91", b"1I\x81\x9e", b"1I\x81\xd1", b"1G\xb0"],
)
def test_a_good_checksum_does_not_excuse_impossible_data(text):
    decoder = angel_eye.Decoder()
    assert decoder.feed(frame(text)) == []
    assert (decoder.frames, decoder.damaged) == (0, 1)


@pytest.mark.parametrize(
    ("before", "after", "lost"),
    [(b"9P", b"1C", 0), (b"0S", b"1C", 0), (b"4P", b"0S", 0), (b"8P", b"2C", 2), (b"4P", b"4C", 8)],
)
def test_a_jump_is_reported_just_before_the_frame_that_shows_it(before, after, lost):
    gap = [m.Lost(lost)] if lost else []
    assert said(frame(before) * 3, frame(after) * 3) == said(frame(before)) + gap + said(
        frame(after)
    )


def test_one_good_copy_is_enough_whichever_bit_fails_in_the_others():
    good, following = frame(b"6I\x81\xb2"), frame(b"7P")
    for at in range(len(good)):
        for bit in range(8):
            bad = good[:at] + bytes([good[at] ^ 1 << bit]) + good[at + 1 :]
            for copies in ([good, bad, bad], [bad, good, bad], [bad, good[:at], good]):
                assert said(*copies, following) == [m.Shown("player_1", "2S"), m.StandingBy()]


def test_a_copy_that_follows_a_restart_of_ours_is_still_a_repeat():
    decoder = angel_eye.Decoder()
    decoder.resume(frame(b"3P"))
    found = decoder.feed(frame(b"3P") * 2 + frame(b"5C"))
    assert [one.message for one in found] == [m.Lost(1), m.CutCard()]


@pytest.mark.parametrize(("seconds", "new"), [(2, []), (10, [m.Lost(8), m.CutCard()])])
def test_an_equal_frame_is_new_after_a_long_silence(seconds, new):
    decoder = angel_eye.Decoder()
    decoder.resume(frame(b"3C"))
    decoder.pause(seconds)
    assert [one.message for one in decoder.feed(frame(b"3C") * 3)] == new


def test_replies_to_commands_are_not_damage():
    decoder = angel_eye.Decoder()
    for byte in b"\x06" + frame(b"1P") + b"\x15\x31" + frame(b"1P") + b"\x06":
        decoder.feed(bytes([byte]))
    assert (decoder.frames, decoder.damaged, decoder.undecoded) == (2, 0, 0)


def test_commands():
    assert angel_eye.lock() == b"\x02OPLK02\x031B"
    assert angel_eye.unlock() == b"\x02OPLK01\x0318"
    assert angel_eye.clear_error(2) == b"\x02OPEC02\x031A"


def test_a_real_shoes_frames_are_decoded_and_encoded_byte_for_byte():
    decoder, encoder = angel_eye.Decoder(), angel_eye.Encoder()
    frames = decoder.feed(shared("scanners/angel_long_session.bin").read_bytes())
    assert all(encoder.encode(found.message) == [found.raw] * 3 for found in frames)
    kinds = Counter(type(found.message) for found in frames)
    assert (kinds[m.Verdict], kinds[m.ExtraDrawn], kinds[m.Lost], decoder.damaged) == (16, 3, 0, 1)
