"""The line's bytes and silences, with a clock that the test moves."""

import pytest

from controller.devices.scanner.commands import Commands
from controller.devices.scanner.reception import SILENCES, Reception
from controller.rehearsal.simulator.manners import Manners
from controller.table.inputs import LinkChanged
from firmware_protocol import PROTOCOLS, angel_eye
from firmware_protocol import messages as m
from tests.support.coups import NATURAL, shoe_messages, shuffled_coups
from tests.support.uart import heard

DEAF = LinkChanged(False, "undecodable")


class Line:
    def __init__(self, protocol, codes=None, manner=None):
        self.shoe = Manners(manner) if manner else None
        self.commands = Commands(locks=True) if manner else None
        self.reception = Reception(PROTOCOLS[protocol].decoder(codes), protocol, self.commands)
        self.encoder = PROTOCOLS[protocol].encoder(codes)
        self.ms, self.told, self.sent = 0, [], []
        assert self.reception.link_changed("ok", "") == [LinkChanged(True)]

    def send(self, *bursts, gap=1.5):
        for data in bursts:
            self._tell(self.reception.received(data, self.ms))
            for seconds in SILENCES:
                if seconds <= gap:
                    self._tell(self.reception.fell_silent(seconds, self.ms + seconds * 1000))
            self.ms += gap * 1000
        return self.told

    def say(self, *messages):
        return self.send(*(b"".join(self.encoder.encode(message)) for message in messages))

    def _tell(self, inputs):
        self.told += [getattr(given, "message", given) for given in inputs]

    def wait(self, seconds):
        for _ in range(round(seconds * 10)):
            while command := self.commands.to_send(self.ms):
                self.sent.append(command)
                self._tell(self.reception.received(self.shoe.hear(command), self.ms))
            self._tell(self.reception.changes())
            self.ms += 100

    @property
    def status(self):
        return self.reception.condition()[0]


@pytest.mark.parametrize(
    "form",
    ["%s\r", "%s\r\n", "%s\t", "\x02%s\x03", "\x02%s\x03\r\n", "%s\x03", "\x02%s", "%s ", "%s"],
)
@pytest.mark.parametrize("gap", [0.06, 3])
def test_a_line_reader_may_end_its_codes_as_it_likes(form, gap):
    codes = [(form % code).encode() for code in ("9s", "10H", "4130", "CUT")]
    assert Line("lines").send(*codes, gap=gap) == [*map(m.Read, ("9S", "TH", "KD")), m.CutCard()]


def test_a_code_that_comes_slowly_is_one_code():
    assert Line("lines").send(b"H", b"1", b"0", b"\r") == [m.Read("TH")]
    bytewise = [bytes([byte]) for byte in b" [Game]<Card:4S> "]
    assert Line("bee-tek").send(*bytewise, gap=0.6) == [m.Read("4S")]


@pytest.mark.parametrize("data", [b"NOREAD", b"9S2D", b"10", b"\xff9S"])
def test_unended_text_that_is_no_code_is_a_card_in_doubt(data):
    assert Line("lines").send(data, gap=3) in ([m.Unreadable()], [m.Garbled()])


def test_silence_ends_no_code_of_a_table_whose_codes_could_run_together():
    line = Line("lines", {"1": "AS", "11": "JS"})
    assert line.send(b"11", b"11\t", gap=3) == [m.Garbled(), m.Read("JS")]


def bursts_of(protocol, cards):
    encoder = PROTOCOLS[protocol].encoder()
    said = shoe_messages(cards) if protocol == "angel-eye" else map(m.Read, cards.split())
    return [b"".join(encoder.encode(message)) for message in said]


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("other", PROTOCOLS)
@pytest.mark.parametrize("rate", [0.5, 1, 2])
def test_a_coup_in_another_protocol_or_speed_is_never_unnoticed(protocol, other, rate):
    if (protocol, rate) == (other, 1):
        return
    for cards in shuffled_coups(1, 30):
        bursts = [heard(data, 9600, 9600 * rate) for data in bursts_of(other, cards)]
        told = Line(protocol).send(*bursts[:4])
        assert told
        assert set(told) <= {DEAF, m.Garbled(), m.Unreadable()}


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_another_device_closes_the_line_until_a_card_is_read_and_fills_no_journal(protocol):
    line = Line(protocol)
    line.send(*[b"$GPGGA,123519,4807.038,N,01131.000,E\r\n"] * 50, gap=0.1)
    assert (line.told[-1], line.status) == (DEAF, "undecodable")
    assert len(line.told) < 4
    line.told.clear()
    told = line.send(*bursts_of(protocol, NATURAL))
    assert (told[0], DEAF in told, line.status) == (LinkChanged(True), False, "ok")


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_power_up_or_a_rare_spike_is_only_noise(protocol):
    assert Line(protocol).send(bytes.fromhex("FFFFFFFFC5FC"), *[b"\xfe"] * 9, gap=6) == []


def test_damaged_copies_are_noise_but_a_frame_with_no_sound_copy_is_not():
    line = Line("angel-eye")
    good = line.encoder.encode(m.StandingBy())[0]
    bad = good[:-1] + b"!"
    line.send(good, bad, gap=0.1)
    assert line.send(bad) == [m.StandingBy()]
    assert line.send(bad * 3)[1:] == [DEAF]


@pytest.mark.parametrize(("manner", "tries"), [("obey", 2), ("busy", 6), ("other-checksum", 3)])
def test_the_shoe_is_asked_until_it_obeys(manner, tries):
    line = Line("angel-eye", manner=manner)
    line.shoe.locked = True
    line.wait(2)
    assert not line.shoe.locked
    line.commands.want(locked=True)
    line.wait(9)
    assert (line.shoe.locked, len(line.sent), line.status, line.told) == (True, tries, "ok", [])


@pytest.mark.parametrize(
    ("manner", "condition"),
    [
        ("refuse", ("refusing", "the shoe refuses to unlock: busy (code 21)")),
        ("ignore", ("silent", "the shoe does not answer the command to unlock")),
    ],
)
def test_a_lasting_failure_shows_until_it_is_over(manner, condition):
    line = Line("angel-eye", manner=manner)
    line.wait(4)
    assert line.reception.condition() == condition
    line.commands.want(locked=True)
    assert (line.status, line.told) == (condition[0], [])
    line.shoe.manner = "obey"
    line.wait(2)
    assert (line.status, line.shoe.locked) == ("ok", True)


def test_one_command_is_sent_at_a_time_and_a_refused_one_starves_no_other():
    line = Line("angel-eye", manner="ignore")
    line.commands.clear([7])
    line.wait(0.9)
    assert line.sent == [angel_eye.unlock()]
    line.wait(1)
    assert line.sent[1:] == [angel_eye.clear_error(7)]
    line.say(m.StandingBy())
    line.wait(5)
    assert set(line.sent[2:]) == {angel_eye.unlock()}


def test_the_lock_is_sent_again_after_each_restart_of_the_shoe():
    line = Line("angel-eye", manner="obey")
    line.commands.want(locked=True)
    for _ in range(3):
        line.wait(1)
        assert line.shoe.locked
        line.shoe.locked = False
        line.send(b"\xff\xfc")
        line.say(m.Started())


def test_a_late_yes_is_not_trusted_once_a_no_follows_it():
    commands = Commands(locks=True)
    commands.want(locked=True)
    assert commands.to_send(0) == angel_eye.lock()
    commands.want(locked=False)
    assert commands.to_send(1000) == angel_eye.unlock()
    commands.answered(angel_eye.Answer(True), 1001)
    commands.answered(angel_eye.Answer(False, angel_eye.BUSY), 1002)
    assert commands.to_send(1003) == angel_eye.unlock()


def test_a_shoe_that_stops_answering_has_lost_its_cable():
    line = Line("angel-eye", manner="obey")
    line.wait(1)
    line.shoe.manner = "ignore"
    line.commands.want(locked=True)
    line.wait(4)
    assert line.told == [LinkChanged(False, "silent")]
    line.shoe.manner = "obey"
    line.wait(2)
    assert line.told[1:] == [LinkChanged(True)]
