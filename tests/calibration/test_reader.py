import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from calibration.reader_codes import Lesson
from controller.devices.scanner.codes import load_codes
from controller.game.cards import DECK
from controller.rehearsal.simulator.cues import Cue
from controller.rehearsal.simulator.ports import Terminal

CODES = {f"{7000 + 13 * at}": card for at, card in enumerate(DECK)}
PASS = "".join(f"{code}\r\n" for code in CODES).encode()


def reader(*arguments, typed=b""):
    command = [sys.executable, "-c", "import calibration; calibration.main()", "reader"]
    return subprocess.run([*command, *arguments], input=typed, capture_output=True, timeout=60)


def test_one_pass_through_a_deck_gives_the_table(tmp_path):
    unended, *rest = (code.encode() for code in CODES)
    cues = [Cue(0, unended), Cue(0, b"\t".join(rest) + b"\x03", least=1.5)]
    with Terminal() as port, ThreadPoolExecutor() as pool:
        learning = pool.submit(reader, port.address, tmp_path / "codes.json")
        port.await_reader(60)
        port.play(cues)
        assert learning.result().returncode == 0
    assert load_codes(tmp_path / "codes.json") == CODES


def test_a_pass_that_stops_short_writes_nothing(tmp_path):
    done = reader("-", tmp_path / "codes.json", typed=PASS[:18])
    assert (done.returncode, done.stderr) == (2, b"error: stopped before 4S, at 3 cards of 52\n")
    assert not (tmp_path / "codes.json").exists()


def test_double_reads_noise_and_a_card_scanned_again_do_not_shift_the_deck():
    lesson = Lesson()
    assert lesson.feed(b"7000\r7000\r70\xff3\r7013\r7000\r") == [
        "AS is 7000. Scan 2S.",
        "That read was garbled; check --baud if it goes on. Scan 2S again.",
        "2S is 7013. Scan 3S.",
        "That is AS again. Scan 3S.",
    ]
    lesson.feed(PASS[12:].replace(b"7039", b"NOREAD"))
    assert list(lesson.codes.values()) == list(DECK)
    assert lesson.odd_ones() == ["4S"]
