"""Gives a film to the real tracker and table, and compares what they say with what was dealt."""

import tempfile
from collections import Counter
from itertools import chain, islice
from pathlib import Path

import cv2

from controller.devices.camera.areas import HANDS
from controller.devices.camera.reading import Reader
from controller.devices.camera.sources import SAME_SECONDS_CODED, Frame
from controller.devices.camera.tracker import Tracker
from controller.devices.camera.view import View
from controller.game.felt import Felt
from controller.game.tableau import HAND_OF
from controller.table.inputs import CameraChanged
from tests.support.films import cutouts
from tests.support.films.dealer import RATE, Dealer, coups
from tests.support.films.lens import FLAWS, Lens, write_h264
from tests.support.table import Table


def score(deck, way, flaw, count, seed=0, cloth="green", tell=lambda *_: None):
    """Counts over `count` coups. `tell` hears of each coup that was not finished cleanly.

    A coup is finished when a table with no scanner publishes its true result, and nothing else,
    with no key pressed.
    """
    lens, dealer = Lens(deck, cloth, FLAWS[flaw], seed), Dealer(way, seed)
    watch = _Watch(Tracker(View(*lens.profile()), Reader(None), Felt(())))
    dealt = coups(cutouts.deck(deck), count, seed)
    scenes = [list(dealer.wait(1)), *(list(dealer.deal(coup)) for coup in dealt)]
    pictures = lens.film(chain(*scenes))
    frames = enumerate(_through_h264(pictures) if FLAWS[flaw].h264 else pictures)
    watch.see(islice(frames, len(scenes[0])))
    counts, lying = Counter(), Counter()
    for number, (coup, scene) in enumerate(zip(dealt, scenes[1:], strict=True), 1):
        felts, events = watch.see(islice(frames, len(scene)))
        wrong = set()
        for felt in felts:
            # A quick dealer's clearing may be told only once the next coup has begun.
            lying = (lying or _hands_dealt(coup)) if felt.boxes else Counter()
            wrong |= {*(_hands(felt) - lying)}
        right = [_result(e) == _hands_dealt(coup) for e in events if e["type"] == "result"]
        troubles = [e["reason"] for e in events if e["type"] in ("irregularity", "void")]
        finished = right == [True] and not (wrong or troubles)
        counts.update(
            coups=1, finished=finished, wrong_cards=len(wrong), wrong_results=right.count(False)
        )
        if not finished:
            tell(number, coup, felts, troubles)
            watch.start_afresh()
    counts.update(alarms=len(watch.alarms))
    if watch.alarms:
        tell(0, {}, [], watch.alarms)
    return counts


class _Watch:
    """The tracker, and a table that hears it."""

    def __init__(self, tracker):
        self.alarms, self._tracker = [], tracker
        self.start_afresh()

    def start_afresh(self):
        """Stands for whatever a person would do about a coup that was held."""
        self._table = Table(scanner="none", camera=True, confirm=None)

    def see(self, frames):
        table, tracker, felts = self._table, self._tracker, []
        earlier = len(table.events())
        for number, picture in frames:
            table.wait(1 / RATE)
            if picture is not None:
                health = tracker.health
                news = tracker.see(Frame(picture, number / RATE, SAME_SECONDS_CODED))
                if tracker.health != health:
                    table.give(CameraChanged(ok=tracker.health == "ok"))
                    self.alarms += [tracker.health] * (tracker.health != "ok")
                for felt in news:
                    table.give(felt)
                felts += news
        return felts, table.events()[earlier:]


def _result(event):
    hands = [(hand, at, card) for hand in HANDS for at, card in enumerate(event[hand], 1)]
    return _hands_dealt({f"{hand}_{at}": card for hand, at, card in hands})


def _hands(felt):
    return _hands_dealt({box.slot: box.card for box in felt.boxes if box.card})


def _hands_dealt(coup):
    """A hand's first two cards may be in either order."""
    return Counter((HAND_OF[slot], slot.endswith("3"), card) for slot, card in coup.items())


def _through_h264(pictures):
    with tempfile.TemporaryDirectory() as folder:
        write_h264(path := Path(folder, "film.mp4"), pictures)
        video = cv2.VideoCapture(str(path), cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
        while (read := video.read())[0]:
            yield read[1]
