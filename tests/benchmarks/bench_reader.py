"""Times the reader on a rendered 1280×720 frame of six cards, on one thread.

The baseline is the first step of any contour-based reader on the same frame: blur, threshold and
trace outlines.
"""

import statistics
import time

import cv2

from controller.devices.camera.reading import Reader
from controller.game.tableau import SLOTS
from controller.rehearsal.simulator.camera.studio import Scene, Studio

CARDS = ["KS", "9H", "TD", "6C", "QH", "4S"]
TARGET_MS = 40


def median_ms(job, frames):
    times = []
    for frame in frames:
        start = time.perf_counter()
        job(frame)
        times.append(time.perf_counter() - start)
    return statistics.median(times) * 1000


def outlines(frame):
    grey = cv2.GaussianBlur(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY), (5, 5), 0)
    _, bright = cv2.threshold(grey, 0, 255, cv2.THRESH_OTSU)
    return cv2.findContours(bright, cv2.RETR_TREE, cv2.CHAIN_APPROX_SIMPLE)


def main():
    cv2.setNumThreads(1)
    studio = Studio()
    frames = [studio.shoot(Scene(tuple(map(studio.lay, SLOTS, CARDS)))) for _ in range(30)]
    baseline = median_ms(outlines, frames)
    print(f"baseline, outlines only: {baseline:.1f} ms")
    plain, enrolled = Reader(), Reader()
    enrolled.enrol(frames[0], CARDS)
    for name, reader in (("not enrolled", plain), ("enrolled", enrolled)):
        whole = sum(
            sorted(found.card or "" for found in reader.read(frame)) == sorted(CARDS)
            for frame in frames
        )
        taken = median_ms(reader.read, frames)
        print(
            f"{name}: {taken:.1f} ms (target {TARGET_MS}), {taken / baseline:.1f}× the baseline; "
            f"all six cards read in {whole} of {len(frames)} frames"
        )


if __name__ == "__main__":
    main()
