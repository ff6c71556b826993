"""The quick fixed set. `python -m tests.simulation` is the long run."""

import subprocess
import sys
from pathlib import Path

import pytest

from controller.daemon.pacing import BEAT_MS
from tests.simulation.dealer import Dealer
from tests.simulation.house import RIGS
from tests.simulation.plants import PLANTS
from tests.simulation.promises import Broken
from tests.simulation.replaying import check_replay
from tests.simulation.world import World, how_to_reproduce


@pytest.mark.parametrize("seed", range(len(RIGS)), ids=RIGS)
def test_the_promises_hold(seed):
    try:
        totals = World(seed).run(coups=30)
    except Broken as broken:
        pytest.fail(f"{broken}\n{how_to_reproduce(seed)}")
    assert totals["results"] > totals["coups"] / 2
    assert totals["slips settled"] > 0


def test_a_start_on_a_full_disk_can_be_replayed():
    world = World(0, faults=(), studio=False, settings={"betting_seconds": 15, "pre_game": False})
    world.machine.start()
    world.machine.kill("killed", away_ms=1000)
    world.endure("disk-full", 5000)
    world.clock.wait(10_000)
    assert world.screen()["prompt"]["why"] == "why.was-blind"
    check_replay(world.process.engine.journal)


@pytest.mark.parametrize(("glimpse_ms", "blind_ms"), [(1000, 19_000), (5000, 9000)])
def test_a_restart_just_after_a_blind_spell_is_part_of_it(glimpse_ms, blind_ms):
    world = World(RIGS.index("lines"), faults=(), studio=False, settings={"confirm_results": False})
    machine = world.machine
    machine.start()
    Dealer(world).deal_coup()
    machine.kill("killed", away_ms=9000)
    world.clock.wait(9000 + glimpse_ms)
    machine.kill("killed", away_ms=9000)
    world.clock.wait(9000)
    began_ms, ended_ms = world.process.engine.state.sight.gap
    assert blind_ms <= ended_ms - began_ms <= blind_ms + BEAT_MS
    check_replay(world.process.engine.journal)


@pytest.mark.parametrize("name", PLANTS)
def test_a_planted_bug_is_caught(name):
    plant = PLANTS[name]
    with plant.patch(), pytest.raises(Broken) as caught:
        plant.deal(rounds=60)
    assert caught.value.promise in plant.promises, caught.value


@pytest.mark.long
def test_a_seed_gives_the_same_trace_in_another_process():
    trace = []
    World(16, trace).run()
    _, *arguments = how_to_reproduce(16).split()
    printed = subprocess.check_output(
        [sys.executable, *arguments], text=True, cwd=Path(__file__).parents[2]
    )
    assert printed.splitlines() == trace
