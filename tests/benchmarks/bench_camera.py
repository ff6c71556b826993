"""What a frame costs the tracker, and how it fares over films and rendered shoes.

python -m tests.benchmarks.bench_camera          the cost of a frame
python -m tests.benchmarks.bench_camera films    real cards: every way of dealing with every flaw
python -m tests.benchmarks.bench_camera shoes    a two-deck shoe on each of four tables
python -m tests.benchmarks.bench_camera daemon   eight decks, from a video, through the daemon
"""

import itertools
import random
import statistics
import sys
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path

import cv2

from controller.devices.camera.reading import Reader
from controller.devices.camera.sources import SAME_SECONDS_RAW, Frame
from controller.devices.camera.tracker import Tracker
from controller.devices.camera.view import View
from controller.game.cards import DECK
from controller.game.felt import Felt
from controller.game.tableau import SLOTS, hands_of
from controller.rehearsal.simulator.camera import film
from controller.rehearsal.simulator.camera.studio import Decor, Scene, Studio
from tests.support.films import cutouts, dealer, lens, scoring
from tests.support.rig import Rig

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
    """Each figure is for one frame. A new card is read in three frames before it is reported."""
    studio, reader = Studio(), Reader(None)
    names = ["7H", "KS", "2D", "9C", "AS", "4H"]
    profile, cards = studio.calibrate(), tuple(map(studio.lay, SLOTS, names))
    shots = {n: [studio.shoot(Scene(cards[:n])) for _ in range(4)] for n in (0, 1, 6)}
    times = {"nothing moved": [], "one new card": [], "six new cards": []}
    for count, name in [(1, "one new card"), (6, "six new cards")] * 5:
        tracker, clock = Tracker(View(*profile), reader, Felt(())), itertools.count()
        for shown, frames in ((0, 12), (count, 60)):
            for _ in range(frames):
                at, was_busy = next(clock), tracker.view.busy
                frame = Frame(shots[shown][at % 4], at / 15, SAME_SECONDS_RAW)
                spent = milliseconds(tracker.see, frame)
                if shown and (tracker.view.busy or was_busy):
                    times[name].append(spent)
                elif shown == 6:
                    times["nothing moved"].append(spent)
        assert {box.card for box in tracker.steady().values()} == set(names[:count])
    blurs = [milliseconds(cv2.GaussianBlur, one, (5, 5), 0) for one in shots[6] * 5]
    baseline = statistics.median(blurs)
    print(f"1280×720, CPU time on one thread. Baseline, a 5×5 blur: {baseline:.2f} ms")
    for name, spent in times.items():
        middle, mean = statistics.median(spent), statistics.mean(spent)
        print(f"  {name}: median {middle:.2f} ms ({middle / baseline:.2f}×), mean {mean:.2f} ms")


def shuffled(seed, decks):
    return film.coups_of(random.Random(seed).sample(DECK * decks, len(DECK) * decks))


def shoe(seed, decor, face_down):
    studio = Studio(seed, decor)
    tracker = Tracker(View(*studio.calibrate()), Reader(studio.enrolled()), Felt(()))
    counts, frames, faults = Counter(), 0, 0
    for coup in shuffled(seed, 2):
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


def shoes():
    for seed, (name, table) in enumerate(TABLES.items()):
        print(f"{name}: {shoe(seed, *table)}", flush=True)


def films(count=2, seed=1000):
    """`count` coups for each pair of a way and a flaw. Decks and cloths take turns."""
    if not cutouts.PHOTOS.is_dir():
        sys.exit(f"the films are made from optional photos, which are absent: {cutouts.PHOTOS}")
    decks, cloths, totals = list(cutouts.DECKS), list(cutouts.CLOTHS), defaultdict(Counter)
    for at, (way, flaw) in enumerate(itertools.product(dealer.WAYS, lens.FLAWS), seed):
        deck, cloth = decks[at % len(decks)], cloths[at % len(cloths)]

        def tell(number, coup, _felts, troubles, film=(deck, way, flaw, count, at, cloth)):
            print(f"{film}, coup {number}:", *coup.values(), troubles, flush=True)

        counts = scoring.score(deck, way, flaw, count, at, cloth, tell)
        for row in (f"way {way}", f"flaw {flaw}", f"deck {deck}", f"cloth {cloth}", "whole"):
            totals[row].update(counts)
    for row, counts in sorted(totals.items()):
        print(f"{row:20}", ", ".join(f"{name} {number:d}" for name, number in counts.items()))


def daemon():
    coups, studio = shuffled(8, 8), Studio(8)
    with tempfile.TemporaryDirectory() as name, closing(Rig(Path(name))) as rig:
        studio.write_profile(rig.folder / "camera")
        film.write_video(rig.folder / "shoe.mp4", studio, film.deal(studio, coups))
        rig.start(scanner={"protocol": "manual"}, camera={"source": "shoe.mp4"})
        while rig.listener.state.get("health", {}).get("camera", {}).get("status") != "absent":
            time.sleep(1)
        told = [(tuple(r["player"]), tuple(r["banker"])) for r in rig.listener.events("result")]
        dealt = list(map(hands_of, coups))
        print(f"{len(coups)} coups of {sum(map(len, coups))} cards: {len(told)} results")
        print(
            f"  wrong: {sum(hands not in dealt for hands in told)}; all in order: {told == dealt}"
        )
        print(f"  irregularities: {[e['reason'] for e in rig.listener.events('irregularity')]}")


if __name__ == "__main__":
    cv2.setNumThreads(1)
    mode, *numbers = sys.argv[1:] or [""]
    {"": speed, "films": films, "shoes": shoes, "daemon": daemon}[mode](*map(int, numbers))
