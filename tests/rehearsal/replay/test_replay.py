import json
import os
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import closing, suppress
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
import typer
from typer.testing import CliRunner

from controller.cli.commands.replay import replay as command
from controller.game.tableau import hands_of
from controller.journal.records import entry_content, input_content
from controller.journal.writer import Journal
from controller.rehearsal.recordings import open_recording
from controller.rehearsal.recordings.captures import bytes_line, header_line
from controller.rehearsal.recordings.journals import results_of
from controller.rehearsal.simulator.cues import cues_of
from controller.rehearsal.simulator.faults import FAULTS, Plan
from controller.rehearsal.simulator.shoes import shoes_of, shuffled
from controller.samples import SAMPLES
from controller.table import PROCEDURE, State, as_message, step
from controller.table.inputs import Action, Booted, LinkChanged, Moment, Scanned
from controller.table.rules import HouseRules
from firmware_protocol import PROTOCOLS
from firmware_protocol.messages import Read
from tests.support.shared import shared

HEADER = "player_1,player_2,player_3,banker_1,banker_2,banker_3,winner\n"
SOUND = "AH,JS,,JH,8D,,banker\n"
APP = typer.Typer()
APP.command()(command)

every_protocol = pytest.mark.parametrize("protocol", PROTOCOLS)


def replay(*arguments):
    done = CliRunner().invoke(APP, list(map(str, arguments)), catch_exceptions=False)
    events = [json.loads(line) for line in done.stdout.splitlines() if "--json" in arguments]
    return SimpleNamespace(
        status=done.exit_code,
        out=done.stdout,
        err=done.stderr,
        events=events,
        of=lambda *types: [event for event in events if event["type"] in types],
    )


def hands(done):
    return [(tuple(event["player"]), tuple(event["banker"])) for event in done.of("result")]


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@every_protocol
def test_a_text_shoe_is_burnt_dealt_and_reconciled(protocol):
    done = replay(SAMPLES / "eight_decks.shoe", "--protocol", protocol, "--json")
    shoe = next(shoes_of(shuffled(1)))
    assert hands(done) == [hands_of(coup.laid) for coup in shoe.coups]
    (ended,) = done.of("shoe-ended")
    assert (ended["burnt"], ended["left"]) == (len(shoe.burnt), len(shoe.spare))
    assert (done.status, done.of("irregularity")) == (0, [])
    assert [event["seq"] for event in done.events] == list(range(1, len(done.events) + 1))


@every_protocol
def test_burns_of_any_size_partly_known_cards_and_shoes_that_stop_short(protocol, saved):
    text = (
        "burn: KS\n9S K 0 1 9S\nburn: 2 3 4\nCUT 9S KS KH KD 2S 3S\nburn: AS 5S 6S\n9S KS KH KD 2S"
    )
    path = saved("a.txt", text)
    done = replay(path, "--protocol", protocol, "--json")
    assert [(event["shoe"], event["winner"]) for event in done.of("result")] == [
        (1, "player"), (2, "player"), (3, "player"),
    ]  # fmt: skip
    assert [event["burnt"] for event in done.of("shoe-ended")] == [1, 3]
    assert done.status == 0
    assert "stops in mid-coup, at line 6" in done.err
    assert "2 cards are left in the shoe" in replay(path, "--protocol", protocol).out


@every_protocol
@pytest.mark.parametrize(
    ("row", "rule"),
    [
        ("9S,KS,2S,2H,3H,4H,", "no card is drawn after a natural 9"),
        ("6S,KS,2S,2H,3H,4H,", "Player stands on 6"),
        ("5S,KS,,2H,3H,4H,", "Player draws on 5"),
        ("6S,KS,,2H,3H,,player", "Banker draws on 5 when Player stands"),
        ("5,0,8,1,2,4,banker", "Banker stands on 3 against a third card worth 8"),
        ("AH,JS,,JH,8D,,tie", "the winner is stated as tie"),
        (",JS,,JH,8D,,", "Player's first card"),
    ],
)
def test_a_broken_row_gets_one_irregularity_and_the_next_starts_clean(protocol, row, rule, saved):
    path = saved("a.csv", f"{HEADER}{SOUND}{row}\n{SOUND}")
    done = replay(path, "--protocol", protocol, "--json")
    endings = done.of("result", "irregularity", "void")
    assert [(event["coup"], event["type"]) for event in endings] == [
        (1, "result"), (2, "irregularity"), (2, "void"), (3, "result"),
    ]  # fmt: skip
    assert (done.status, endings[1]["place"]) == (1, "line 3")
    line = replay(path, "--protocol", protocol).out.splitlines()[1]
    assert line.startswith("line 3")
    assert f"DISCREPANCY: {rule}" in line


@every_protocol
def test_only_rows_with_a_shoe_keep_a_deck_count(protocol, saved):
    assert replay(saved("a.csv", HEADER + SOUND * 120), "--protocol", protocol).status == 0
    path = saved("b.csv", f"shoe,{HEADER}" + f"1,{SOUND}" * 9 + f"2,{SOUND}")
    done = replay(path, "--protocol", protocol, "--json")
    assert [(one["coup"], one["reason"]) for one in done.of("irregularity")] == [
        (9, "impossible-card")
    ]
    assert (done.status, len(done.of("result"))) == (1, 9)


def test_a_row_stated_void_is_no_discrepancy(saved):
    done = replay(saved("a.csv", f"{HEADER}AH,,,JH,,,void\n{SOUND}"), "--json")
    assert (done.status, len(done.of("void")), len(done.of("result"))) == (0, 1, 1)


def test_replays_own_events_are_a_recording(saved):
    first = replay(SAMPLES / "two_shoes.csv", "--json")
    again = replay(saved("a.jsonl", first.out), "--json")
    assert (again.status, again.events) == (0, first.events)


def test_many_files_give_the_worst_status_and_none_is_skipped(saved, tmp_path):
    done = replay(tmp_path / "absent.txt", SAMPLES / "mishaps.capture")
    assert done.status == 2
    assert "absent.txt: No such file" in done.err
    assert "1 discrepancy: 1 with a wrong stated result" in done.out


def capture(protocol, *faults, rate=0, seed=0, decks=1, **options):
    plan = Plan(protocol, faults, rate)
    lines, clock = [header_line(protocol, 9600, datetime.now(UTC))], 0
    shoe = shuffled(5, decks=decks)
    for cue in cues_of(shoe, protocol, decks=decks, plan=plan, seed=seed, **options):
        clock += cue.pause
        lines.append(bytes_line(clock, cue.data))
    return "".join(lines)


def truth(decks=1):
    return [hands_of(coup.laid) for coup in next(shoes_of(shuffled(5, decks=decks))).coups]


@pytest.mark.parametrize("values", ["at-end", "as-drawn"])
@pytest.mark.parametrize("name", [name for name in FAULTS if name != "double-read"])
def test_an_angel_eyes_mishap_costs_one_coup_at_most(name, values, saved):
    path = saved("a.capture", capture("angel-eye", f"{name}@2", values=values))
    done = replay(path, "--json", "--decks", 1)
    broke_the_rules = name in ("missing-card", "wrong-hand", "wrong-verdict")
    spoilt = name in ("unreadable", "restart") or (name, values) == ("lost-frame", "as-drawn")
    assert done.status == broke_the_rules
    assert set(hands(done)) <= set(truth())
    results = 1 if name == "too-few-cards" else len(truth()) - (broke_the_rules or spoilt)
    assert len(hands(done)) == results


@pytest.mark.parametrize(
    "name", ["overdraw", "overdraw-kept", "missing-card", "unreadable", "damaged", "noise"]
)
@pytest.mark.parametrize("protocol", ["bee-tek", "lines"])
def test_a_plain_readers_capture_finds_its_place_again_and_never_guesses(name, protocol, saved):
    path = saved("a.capture", capture(protocol, f"{name}@2"))
    done = replay(path, "--json", "--burn", "first-card")
    assert set(hands(done)) <= set(truth())
    assert hands(done)[-3:] == truth()[-3:]


def test_slow_third_cards_are_not_taken_for_the_next_coup(saved):
    times = {"2S": 1, "3S": 2, "KS": 3, "QS": 4, "4S": 30, "5S": 60}
    lines = [bytes_line(seconds, f"{card}\n".encode()) for card, seconds in times.items()]
    path = saved("a.capture", header_line("lines", 9600, datetime.now(UTC)) + "".join(lines))
    assert hands(replay(path, "--json")) == [(("2S", "KS", "4S"), ("3S", "QS", "5S"))]


def test_a_double_read_counts_once(saved):
    path = saved("a.capture", capture("lines", "double-read", rate=1))
    assert hands(replay(path, "--json", "--burn", "first-card")) == truth()


def test_the_wrong_protocol_is_named(saved):
    done = replay(saved("a.bin", " [Game]<Card:4S> "), "--json")
    assert (done.status, done.out) == (2, "")
    assert "none of its bytes decode as angel-eye; try --protocol bee-tek" in done.err


@pytest.fixture
def journalled(tmp_path):
    """A burn, a coup, and one more dealt face down."""
    rules = HouseRules("reader", reveal="hands")
    reads = [Scanned(Read(card)) for card in ["AC", "7C", "9S", "KS", "KH", "KD"]]
    face_down = [Scanned(Read(card)) for card in ["2D", "3D", "4D", "5D"]]
    turns = [Action("turn")] * 2
    journal, state, events = Journal.open(tmp_path / "table.db"), State(), []
    with closing(journal), journal.transaction():
        for at, given in enumerate(
            [Booted(rules, procedure=PROCEDURE), LinkChanged(True), *reads, *turns, *face_down]
        ):
            now = Moment(1_800_000_000_000 + at, at)
            state, entries = step(state, given, now)
            journal.append([input_content(given, now, 1, 1), *map(entry_content, entries)])
            events += [as_message(entry) for entry in entries if entry.fact.kind == "event"]
    return tmp_path / "table.db", json.loads(json.dumps(events))


def test_a_journal_gives_its_own_events_and_no_hidden_card(journalled):
    path, events = journalled
    done = replay(path, "--json")
    assert (done.status, done.events) == (0, events)
    assert hands(done) == [(("9S", "KH"), ("KS", "KD"))]
    shown = done.out + replay(path).out
    assert not [card for card in ("7C", "2D", "3D", "4D", "5D") if card in shown]
    with open_recording(path) as recording:
        _, row = results_of(recording.items)
    assert list(row.laid.values()) == ["9S", "KS", "KH", "KD"]


@pytest.mark.parametrize(
    ("change", "status", "words"),
    [
        ("replace(body, '9S', '8S') WHERE type = 'result'", 1, "no longer gives the events"),
        ("'{}' WHERE type = 'Action'", 2, "it is damaged"),
    ],
)
def test_a_journal_that_was_changed_is_found_out(journalled, change, status, words):
    path, _ = journalled
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(f"UPDATE records SET body = {change}")
    done = replay(path)
    assert done.status == status
    assert words in done.out + done.err


def test_a_long_replay_has_a_progress_bar_on_a_terminal_alone(saved, tmp_path):
    path = saved("long.csv", HEADER + SOUND * 600)
    script = (
        "import controller.cli, controller.rehearsal.replay.output as output; "
        "output._LONG_SECONDS = 0; controller.cli.main()"
    )
    near, far = os.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "200"}
    with (tmp_path / "out").open("w") as out:
        command = [sys.executable, "-c", script, "replay", path]
        process = subprocess.Popen(command, stdout=out, stderr=far, env=environment)
    os.close(far)
    shown = b""
    with suppress(OSError), os.fdopen(near, "rb", buffering=0) as terminal:
        while chunk := terminal.read(4096):
            shown += chunk
    assert process.wait() == 0
    assert b"%" in shown
    assert (tmp_path / "out").read_text() == replay(path).out


@pytest.mark.parametrize("suffix", ["bin", "hex"])
@pytest.mark.parametrize("name", ["angel_long_session", "angel_six_cards", "angel_natural_pair"])
def test_a_real_shoes_captures(name, suffix):
    lines = shared(f"scanners/{name}.expected.jsonl").read_text().splitlines()
    expected = [json.loads(line) for line in lines]
    done = replay(shared(f"scanners/{name}.{suffix}"), "--json")
    assert [{key: one[key] for key in expected[0]} for one in done.of("result")] == expected
    assert done.status == 0


@every_protocol
def test_a_real_studios_winners(protocol):
    path = shared("shoes/bbin_studio.csv")
    done = replay(path, "--protocol", protocol, "--json")
    declared = [line.rpartition(",")[2] for line in path.read_text().splitlines()[1:]]
    assert (done.status, [event["winner"] for event in done.of("result")]) == (0, declared)


def test_a_faulty_simulators_rows_are_named():
    done = replay(shared("shoes/halverson_faulty.csv"))
    named = [line for line in done.out.splitlines() if "DISCREPANCY" in line]
    rules = Counter(" ".join(line.partition(": ")[2].split()[:2]) for line in named)
    assert (rules["no card"], rules["Banker stands"], rules["Banker draws"]) == (104, 56, 14)
    assert named[0].startswith("line 5 ")
    assert "174 against the tableau, 16 with a wrong stated result" in done.out
    assert "410 results" in done.out


@every_protocol
def test_a_row_with_a_gap_in_its_first_cards_gets_no_result(saved, protocol):
    path = saved("gap.csv", HEADER + "AH,,JS,JH,8D,,banker\n" + SOUND)
    done = replay(path, "--protocol", protocol, "--json")
    assert (done.status, hands(done)) == (1, [(("AH", "JS"), ("JH", "8D"))])


@every_protocol
@pytest.mark.parametrize("cut", ["", "CUT"])
def test_shoes_written_end_to_end_are_all_played(saved, protocol, cut):
    coups = [coup.laid for shoe in shoes_of(shuffled(1, shoes=2)) for coup in shoe.coups]
    lines = [" ".join(laid.values()) for laid in coups]
    lines[70] += f" {cut}"
    done = replay(saved("two.txt", "\n".join(lines)), "--protocol", protocol, "--json")
    assert (done.status, hands(done)) == (0, [hands_of(laid) for laid in coups])
    assert "1 uncounted run" in done.err


@every_protocol
def test_one_card_burnt_in_mid_shoe_is_counted_in_that_shoe(saved, protocol):
    path = saved("burns.txt", "AH JH\nburn: 2S\nJS 8D\nburn: 2S\n")
    done = replay(path, "--protocol", protocol, "--decks", "1", "--json")
    assert (len(done.of("shoe-started")), len(hands(done))) == (1, 1)
    assert (done.status, done.of("irregularity")[0]["reason"]) == (1, "impossible-card")


def test_a_burnt_card_that_was_not_read_still_counts_in_a_capture(tmp_path):
    (path := tmp_path / "reader.bin").write_bytes(b"2S\r\nNOREAD\r\nAS\r\n9S\r\n2H\r\nKH\r\n3C\r\n")
    done = replay(path, "--json", "--protocol", "lines", "--burn", "first-card")
    assert hands(done) == [(("9S", "KH"), ("2H", "3C"))]
