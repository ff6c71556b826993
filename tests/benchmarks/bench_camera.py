"""What a frame costs the tracker, and how it fares over rendered shoes.

python -m tests.benchmarks.bench_camera [DECKS]
"""

import random
import statistics
import sys
import time
from collections import Counter

import cv2

from controller.game.cards import DECK
from controller.game.felt import Felt
from controller.game.tableau import SLOTS
from controller.simulator.camera import film
from controller.simulator.camera.studio import Decor, Scene, Studio
from controller.vision.reading import Reader
from controller.vision.sources import SAME_SECONDS_RAW, Frame
from controller.vision.tracker import Tracker
from controller.vision.view import View

TABLES = {
    "green": (Decor(), False),
    "red, face down first": (Decor(felt=(40, 30, 130), back=(150, 70, 30), back_border=0), True),
    "pale, white gloves": (Decor(felt=(150, 175, 185), skin=(240,) * 3, sleeve=(235,) * 3), False),
    "blue, double noise and glare": (Decor(felt=(120, 60, 20), noise=6, glare=90), False),
}


def milliseconds(work, *arguments):
    began = time.thread_time()
    work(*arguments)
    return 1000 * (time.thread_time() - began)


def speed():
    studio, reader = Studio(), Reader(None)
    view = View(*studio.calibrate())
    tracker = Tracker(view, reader, Felt(()))
    scene = Scene(tuple(map(studio.lay, SLOTS, DECK[3::9])))
    images = [studio.shoot(scene) for _ in range(20)]
    frames = (Frame(images[at % 20], at / 30, SAME_SECONDS_RAW) for at in range(660))
    still = [milliseconds(tracker.see, frame) for frame in frames][60:]
    six = [milliseconds(view.look, image, SLOTS, reader) for image in images]
    one = [milliseconds(view.look, image, SLOTS[:1], reader) for image in images]
    baseline = statistics.median(milliseconds(cv2.GaussianBlur, one, (5, 5), 0) for one in images)
    print(f"1280×720, CPU time on one thread. Baseline, a 5×5 blur: {baseline:.2f} ms")
    for name, times in {"nothing moved": still, "one new card": one, "six new cards": six}.items():
        middle, mean = statistics.median(times), statistics.mean(times)
        print(f"  {name}: median {middle:.2f} ms ({middle / baseline:.2f}×), mean {mean:.2f} ms")


def shoe(seed, decks, decor, face_down):
    cards = list(DECK) * decks
    random.Random(seed).shuffle(cards)
    studio = Studio(seed, decor)
    tracker = Tracker(View(*studio.calibrate()), Reader(None), Felt(()))
    counts, frames, faults = Counter(), 0, 0
    for coup in film.coups_of(cards):
        felts = []
        for scene in film.deal(studio, [coup], face_down):
            frames += 1
            felts += tracker.see(Frame(studio.shoot(scene), frames / film.RATE, SAME_SECONDS_RAW))
            faults += tracker.health not in ("starting", "ok")
        felts = felts[1:] if not counts else felts  # the first says only that the table is bare
        boxes = [box for felt in felts for box in felt.boxes]
        sure = {(box.slot, box.card) for box in boxes if box.card}
        counts.update(
            {
                "coups": 1,
                "cards": len(coup),
                "read": len(sure & coup.items()),
                "wrong": len(sure - coup.items()),
                "seen where none lay": len({box.slot for box in boxes} - coup.keys()),
                "clearings missed": int(bool(felts[-1].boxes)),
                "false clearings": sum(not felt.boxes for felt in felts[:-1]),
            }
        )
    return dict(counts) | {"frames in fault": faults}


if __name__ == "__main__":
    cv2.setNumThreads(1)
    speed()
    for seed, (name, table) in enumerate(TABLES.items()):
        print(f"{name}: {shoe(seed, int(sys.argv[1]) if sys.argv[1:] else 1, *table)}", flush=True)
