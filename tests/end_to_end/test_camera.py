"""The real daemon and its camera process, over a rendered table and over a film."""

import os
import signal
from contextlib import closing
from pathlib import Path

import pytest

from controller.devices.camera.layout import save_layout
from controller.game.tableau import lay_out
from controller.rehearsal.simulator.camera import SimulatedCamera, film
from controller.rehearsal.simulator.camera.studio import Studio
from tests.support.coups import BANKER_WINS, NATURAL, SIX_CARDS, shoe_messages
from tests.support.films.dealer import Dealer
from tests.support.films.lens import Lens, write_h264
from tests.support.rig import Rig
from tests.support.shared import program, shared
from tests.support.waiting import wait_for


@pytest.fixture
def camera(rig):
    with SimulatedCamera(rig.folder, hands=False) as camera:
        rig.start(camera={"source": camera.source, "profile": camera.profile, "wait_seconds": 30})
        wait_status(rig, "camera", ok=True)
        yield camera


def wait_status(rig, device, ok):
    rig.listener.wait_state(lambda state: (state["health"][device]["status"] == "ok") == ok)


def results(rig, count):
    events = rig.listener.wait_events("result", count, timeout=90)
    return [(e["coup"], " ".join(e["player"]), " ".join(e["banker"]), e["winner"]) for e in events]


def camera_process(rig):
    threads = Path(f"/proc/{rig.process.pid}/task").glob("*/children")
    return [int(child) for thread in threads for child in thread.read_text().split()]


@pytest.mark.long
def test_a_filmed_shoe_is_dealt_from_the_camera_alone(rig):
    studio = Studio(5)
    studio.write_profile(rig.folder / "camera")
    coups = film.coups_of(f"9S 2D KH 2D {SIX_CARDS}".split())
    film.write_video(rig.folder / "shoe.mp4", studio, film.deal(studio, coups), speed=2)
    rig.start(scanner={"protocol": "manual"}, camera={"source": "shoe.mp4"})
    assert results(rig, 2) == [
        (1, "9S KH", "2D 2D", "player"),
        (2, "AS 3D 6H", "2H 3C 4S", "banker"),
    ]
    assert {card["source"] for card in rig.listener.events("card")} == {"camera"}
    assert rig.listener.events("irregularity") == []
    assert len(list((rig.folder / "pictures").glob("*.jpg"))) >= 10


@pytest.mark.long
def test_a_squeeze_of_real_cards_is_dealt_from_the_camera_alone(rig):
    shared("photos")
    program("ffmpeg")
    lens, dealer = Lens("four-corner"), Dealer("squeeze")
    save_layout(rig.folder / "camera", *lens.profile())
    moments = [*dealer.wait(1), *dealer.deal(lay_out(["9S", "2D", "KH", "2D"]))]
    write_h264(rig.folder / "film.mp4", lens.film(moments))
    rig.start(scanner={"protocol": "manual"}, camera={"source": "film.mp4"})
    [(_, player, *rest)] = results(rig, 1)
    assert (sorted(player.split()), rest) == (["9S", "KH"], ["2D 2D", "player"])
    assert rig.listener.events("irregularity") == []


def test_a_scanner_unplugged_in_mid_coup_gives_the_results_of_an_unbroken_run(rig, camera):
    # The scanner misses the third to sixth cards drawn: the end of one coup, the start of the next.
    drawn = 0
    for number, cards in enumerate((NATURAL, BANKER_WINS), 1):
        *draws, verdict = shoe_messages(cards)
        for draw, (slot, card) in zip(draws, lay_out(cards.split()).items(), strict=True):
            if drawn in (2, 6):
                (rig.line.unplug if drawn == 2 else rig.line.plug)()
                wait_status(rig, "scanner", ok=drawn == 6)
            send(rig, draw)
            camera.place(slot, card)
            drawn += 1
            rig.listener.wait_events("card", drawn)
        send(rig, verdict)
        broken = results(rig, number)
        camera.clear()
        camera.wait()

    (rig.folder / "unbroken").mkdir()
    with closing(Rig(rig.folder / "unbroken")) as unbroken:
        unbroken.start().deal(NATURAL)
        unbroken.deal(BANKER_WINS)
        assert broken == results(unbroken, 2)
    sources = [card["source"] for card in rig.listener.events("card")]
    assert sources == ["scanner"] * 2 + ["camera"] * 4 + ["scanner"] * 3
    assert rig.listener.events("void") == []


def send(rig, message):
    """The shoe counts its frames whether or not anyone hears them."""
    data = rig.wire(message)
    if rig.line.far is not None:
        rig.line.write(data)


def test_a_hung_camera_is_restarted_and_does_not_delay_the_scanner(rig, camera):
    [hung] = camera_process(rig)
    os.kill(hung, signal.SIGSTOP)
    rig.deal(NATURAL)
    assert results(rig, 1) == [(1, "9S KH", "2D 3C", "player")]
    # Every card was public before the camera was even missed.
    dealt = next(state for state in rig.listener.on("state") if len(state["banker"]) == 2)
    assert dealt["health"]["camera"]["status"] == "ok"
    wait_for(lambda: camera_process(rig) not in ([], [hung]), "a new camera process")
    wait_status(rig, "camera", ok=True)
    assert not Path(f"/proc/{hung}").exists()
    assert "frozen" in [state["health"]["camera"]["status"] for state in rig.listener.on("state")]
