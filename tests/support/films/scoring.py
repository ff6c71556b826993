"""Gives a film to the real tracker, and compares what it reports with what was dealt."""

import tempfile
from collections import Counter
from itertools import chain, islice
from pathlib import Path

import cv2

from controller.devices.camera.reading import Reader
from controller.devices.camera.sources import SAME_SECONDS_CODED, Frame
from controller.devices.camera.tracker import Tracker
from controller.devices.camera.view import View
from controller.game.felt import Felt
from controller.game.tableau import HAND_OF
from tests.support.films import cutouts
from tests.support.films.dealer import RATE, Dealer, coups
from tests.support.films.lens import FLAWS, Lens, write_h264


def score(deck, way, flaw, count, seed=0, cloth="green", tell=lambda *_: None):
    """Counts over `count` coups. `tell` hears of each coup that was not finished cleanly."""
    lens, dealer = Lens(deck, cloth, FLAWS[flaw], seed), Dealer(way, seed)
    tracker = Tracker(View(*lens.profile()), Reader(None), Felt(()))
    dealt = coups(cutouts.deck(deck), count, seed)
    scenes = [list(dealer.wait(1)), *(list(dealer.deal(coup)) for coup in dealt)]
    scenes.append(list(dealer.wait(1)))
    pictures = lens.film(chain(*scenes))
    frames = enumerate(_through_h264(pictures) if FLAWS[flaw].h264 else pictures)
    heard, alarms = [], Counter()
    for scene in scenes:
        heard.append([])
        for number, picture in islice(frames, len(scene)):
            if picture is not None:
                health = tracker.health
                heard[-1] += tracker.see(Frame(picture, number / RATE, SAME_SECONDS_CODED))
                if tracker.health not in (health, "ok"):
                    alarms[tracker.health] += 1
    counts = Counter(coups=count, alarms=alarms.total())
    for number, coup in enumerate(dealt, 1):
        # A quick dealer's clearing may be told only once the next coup has begun.
        felts = heard[number][1:] if heard[number][:1] == [Felt(())] else heard[number]
        cleared = Felt(()) in (felts[-1:] + heard[number + 1][:1])
        wrong = {pair for felt in felts for pair in _hands(felt) - _hands_dealt(coup)}
        extra = {box.slot for felt in felts for box in felt.boxes} - coup.keys()
        finished = any(_hands(felt) == _hands_dealt(coup) for felt in felts) and cleared
        counts.update(finished=finished and not (wrong or extra), wrong=len(wrong))
        if wrong or extra or not finished:
            tell(number, coup, felts)
    if alarms:
        tell("alarms", dict(alarms), [])
    return counts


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
