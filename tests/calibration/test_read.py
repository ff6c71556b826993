import json
import struct
import subprocess
import sys
import zlib
from functools import partial

import pytest

from tests.support.card_photos import calibrate, save_row


@pytest.fixture
def read(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)
    save_row(tmp_path / "hand.jpg", "TD", "3S")
    return partial(calibrate, monkeypatch, capsys, "read")


def test_prints_an_object_an_image_under_the_name_given(read, tmp_path):
    save_row(tmp_path / "empty.png")
    status, out, _ = read("--json", "./hand.jpg", "empty.png")
    assert status == 0
    assert [json.loads(line) for line in out.splitlines()] == [
        {"file": "./hand.jpg", "cards": ["TD", "3S"], "unsure": 0},
        {"file": "empty.png", "cards": [], "unsure": 0},
    ]


@pytest.mark.parametrize("contents", [None, b"", b"not a picture"])
def test_a_bad_file_is_named_and_the_rest_are_read(read, tmp_path, contents):
    if contents is not None:
        (tmp_path / "bad.jpg").write_bytes(contents)
    status, out, err = read("bad.jpg", "hand.jpg")
    assert (status, out) == (2, "hand.jpg: TD 3S\n")
    assert "bad.jpg" in err


def test_a_huge_picture_in_a_small_file_is_refused_without_filling_memory(tmp_path):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    side = 20_000
    header = b"IHDR" + struct.pack(">IIBxxxx", side, side, 1)
    rows = b"IDAT" + zlib.compress(bytes(side * (1 + side // 8)), 1)
    (tmp_path / "huge.png").write_bytes(
        b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, (header, rows, b"IEND")))
    )
    # The limit is read as OpenCV loads, so this needs a process of its own.
    peak = "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    script = f"import atexit, calibration; atexit.register(lambda: {peak}); calibration.main()"
    command = [sys.executable, "-c", script, "read", tmp_path / "huge.png"]
    refused = subprocess.run(command, capture_output=True, text=True)
    assert (refused.returncode, "120 megapixels" in refused.stderr) == (2, True)
    assert int(refused.stdout) < 300_000  # kB


def test_a_mistyped_profile_is_not_taken_for_an_empty_one(read):
    status, out, err = read("--profile", "nowhere", "hand.jpg")
    assert (status, out) == (2, "")
    assert "no profile folder nowhere" in err
