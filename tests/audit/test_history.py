import pytest

from controller.game.felt import Box, Felt
from controller.release import release
from controller.table import PROCEDURE
from controller.table.inputs import Booted, CameraChanged, Tick
from firmware_protocol import messages as m
from tests.support.coups import BANKER_WINS, NATURAL, TIE
from tests.support.journals import Croupier
from tests.support.tampering import record_id, sql


def places(ran):
    return [(coup["shoe"], coup["coup"]) for coup in ran.objects]


def test_coups_are_found_by_shoe_dealer_and_time(dealt, cli):
    every = cli("history", "--json").objects
    assert len(every) == 19
    second = [(2, 1), (2, 2), (2, 3)]
    assert places(cli("history", "--json", "--shoe", 2)) == second
    assert places(cli("history", "--json", "--dealer", "Dealer-2")) == second
    span = ("--since", every[10]["time"], "--until", every[13]["time"])
    assert places(cli("history", "--json", *span)) == second
    assert places(cli("history", "--json", "--last", 4)) == [(3, 3), (4, 1), (4, 2), (4, 3)]
    assert len(cli("history", "--json", "--until", "2026-03-01").objects) == 19
    assert len(cli("history", "--json", "--since", "2026-03-02 02:00+08:00").objects) == 19
    assert cli("history", "--since", "2026-03-02") == (0, "", "no coup found\n")
    assert len(cli("history").out.splitlines()) == 20


def test_a_void_shows_the_supervisors_words(tmp_path, cli):
    with Croupier(tmp_path) as table:
        table.scan(m.Drawn("player_1", "9S"))
        table.act("void", by="supervisor-1", why="a card fell")
    assert "voided: a card fell" in cli("history").out
    [coup] = cli("history", "--json").objects
    assert (coup["reason"], coup["why"]) == ("supervisor", "a card fell")


def test_a_time_is_found_though_the_clock_jumped_back(tmp_path, cli):
    with Croupier(tmp_path) as table:
        table.deal(NATURAL)
        table.now = table.now._replace(wall_ms=5000)
        table.deal(TIE)
    assert places(cli("history", "--json", "--until", "1970-01-01")) == [(1, 2)]
    assert places(cli("history", "--json")) == [(1, 1), (1, 2)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--since", "01/03/2026"), "is not a time"),
        (("--since", "2026-03-02", "--until", "2026-03-01"), "is not before"),
        (("--shoe", 2, "--coup", 9), "no coup 9 in shoe 2"),
        (("--shoe", 10**30, "--coup", 1), "no coup 1"),
    ],
)
def test_a_bad_question_is_explained(dealt, cli, arguments, message):
    ran = cli("history", *arguments)
    assert ran.status == 2
    assert message in ran.err


def test_a_coup_in_full_follows_its_corrections(tmp_path, cli):
    with Croupier(tmp_path) as table:
        table.act("handover", dealer="dealer-7")
        table.bet(banker=500)
        table.bet(banker=1000)
        table.bet("term-2", banker=1)
        table.deal(NATURAL)
        raw = table.journal.first("type = 'Scanned' ORDER BY id").body.split('"')[-2]
        table.burn(["AS", "2S"])
        table.correct(1, 1, why="first thoughts")
        table.correct(1, 1, BANKER_WINS, "the video\x1b[2J shows it", by="supervisor-2")
    (coup,) = cli("history", "--json", "--shoe", 1, "--coup", 1).objects
    assert (coup["winner"], coup["banker"], coup["revision"]) == ("banker", ["7D", "KC"], 2)
    assert (coup["dealer"], coup["staked"], coup["returned"]) == ("dealer-7", 1000, 1950)
    assert [(card["card"], card["source"]) for card in coup["cards"]] == [
        (card, "scanner") for card in NATURAL.split()
    ]
    told = [record["type"] for record in coup["records"]]
    assert [told.count(kind) for kind in ("slip", "refused", "settlement")] == [2, 1, 3]
    text = cli("history", "--shoe", 1, "--coup", 1).out
    assert f"raw={raw}" in text
    assert "by=supervisor-2" in text
    assert "\x1b" not in text


def test_pictures_and_changed_rules_are_shown(tmp_path, cli):
    Croupier(tmp_path).close()
    with Croupier(tmp_path, table={"decks": 6}, camera={"source": "0"}) as table:
        table.take(CameraChanged(ok=True), Felt(()))
        table.scan(m.Drawn("player_1", "9S"))
        table.take(Felt((Box("player_1", "up", "9S"),), "one.jpg"))
        table.scan(*map(m.Drawn, ("banker_1", "player_2", "banker_2"), ("2D", "KH", "3C")))
        table.scan(m.Verdict("player"))
        table.take(Tick(), seconds=6)  # the wait for the camera runs out
    (coup,) = cli("history", "--json", "--coup", 1).objects
    assert coup["pictures"] == [{"file": str(tmp_path / "pictures/one.jpg"), "kept": False}]
    assert {"camera": True, "decks": 6} in [record.get("changed") for record in coup["records"]]


def test_changes_of_settings_are_listed_without_their_secrets(tmp_path, cli):
    def settings(decks, secret):
        camera = {"source": f"rtsp://user:{secret}@camera/1?key={secret}"}
        return {"table": {"decks": decks}, "camera": camera, "staff": [{"pin_hash": secret}]}

    with Croupier(tmp_path) as table:
        for given in (settings(8, "first"), settings(8, "first"), settings(6, "hunter2")):
            table.take(Booted(table.state.rules, 0, given))
        table.deal(NATURAL)
    start, _, change = cli("history", "--settings", "--json").objects
    assert start["changes"]["table.decks"] == [None, 8]
    assert (start["release"], start["procedure"]) == (release(), PROCEDURE)
    assert change["changes"] == {
        "table.decks": [8, 6],
        "camera.source": ["rtsp://...@camera/1?..."] * 2,
        "staff.1.pin_hash": ["...", "..."],
    }
    said = cli("history", "--settings").out + cli("history", "--coup", 1).out
    assert "table.decks: 8 -> 6" in said
    assert "hunter2" not in said


def test_unfinished_coups_say_what_became_of_them(tmp_path, cli):
    with Croupier(tmp_path) as table:
        table.bet(tie=200)
        table.lose_tail()
        table.burn(["AS", "2S"])
        table.deal(NATURAL)
        table.scan(m.ExtraDrawn(None), m.ExtraDiscarded("4C"))
        table.burn(["AS", "2S"])
        table.scan(m.Drawn("player_1", "5H"))
    coups = cli("history", "--json").objects
    assert [(coup["status"], coup["staked"], coup["irregularities"]) for coup in coups] == [
        ("cut-off", 200, []),
        ("result", 0, ["journal-tail-lost"]),
        ("not-dealt", 0, ["overdraw"]),
        ("in-play", 0, []),
    ]


@pytest.mark.parametrize("body", ["json_set(body, '$.winner', 'tie')", "'{}'", "x'ff'", "'7'"])
@pytest.mark.parametrize("command", ["history", "export", "report"])
def test_an_altered_record_is_never_passed_off_as_sound(dealt, cli, command, body):
    altered = record_id(dealt, "result", -2)
    sql(dealt, f"UPDATE records SET body = {body} WHERE id = ?", altered)
    ran = cli(command)
    assert ran.status == 1
    assert f"record {altered} does not match its hash" in ran.err
