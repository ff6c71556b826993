import contextlib
import sys
import threading
import time

import cv2
import numpy as np
import pytest

from controller.devices.camera.sources import Frame, Live, open_source


@pytest.fixture
def video(tmp_path):
    """Ten frames, at 50 a second, whose grey level is 20 times their number."""
    path = tmp_path / "count.mp4"
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), 50, (64, 64))
    for number in range(10):
        writer.write(np.full((64, 64, 3), 20 * number, np.uint8))
    writer.release()
    return str(path)


def play(source):
    numbers = []
    with contextlib.closing(source):
        while not source.fault:
            if frame := source.next(0.05):
                numbers.append(round(frame.image.mean() / 20))
    return numbers


def test_a_video_plays_once_and_no_faster_than_its_own_pace(video):
    began = time.monotonic()
    source = open_source(video)
    assert play(source) == list(range(10))
    assert time.monotonic() - began >= 9 / 50
    assert source.fault == "the video has ended"


@pytest.mark.parametrize("position", [6, 9, 10])
def test_a_video_is_taken_up_where_it_was_left(video, position):
    assert play(open_source(video, position=position)) == list(range(position, 10))


def test_a_slow_reader_gets_the_newest_frame_and_gets_it_once():
    sent, finish = threading.Event(), threading.Event()

    def frames():
        yield from (Frame(None, number, 1) for number in range(50))
        sent.set()
        finish.wait()

    with contextlib.closing(Live(frames)) as source:
        assert sent.wait(30)
        seen = source.next(1).seconds, source.next(0)
        finish.set()
    assert seen == (49, None)


def test_a_missing_source_says_why(tmp_path, video, monkeypatch):
    monkeypatch.setitem(sys.modules, "picamera2", None)
    (tmp_path / "notes.mp4").write_text("not a video")
    for name, words in {
        "picamera2": "not installed",
        f"file://{video}": "a recording",
        str(tmp_path / "notes.mp4"): "not a video file",
    }.items():
        source = open_source(name)
        assert play(source) == []
        assert words in source.fault
