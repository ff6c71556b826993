"""No reader may give away a card that is face down, burnt or kept over in the shoe in play."""

import json
import re

import pytest

from controller.audit.report.hands import card_name
from controller.game.felt import Box, Felt
from controller.table.inputs import CameraChanged, Tick
from firmware_protocol import messages as m
from tests.support.coups import NATURAL
from tests.support.journals import Croupier
from tests.support.tampering import rechain, sql

HIDDEN = ("QS", "JH", "8D", "7C")
READER = {"scanner": {"protocol": "bee-tek"}, "table": {"burn": "none", "confirm_results": False}}
FACE_DOWN = {"table": {"reveal": "hands"}}


def burnt(table):
    table.burn(HIDDEN)
    table.deal(NATURAL)


def burnt_as_the_last_shoe_ends(table):
    table.deal(NATURAL)
    table.bet(tie=100)
    table.burn(HIDDEN)


def burnt_before_a_lost_tail(table):
    burnt(table)
    table.lose_tail()
    table.deal(NATURAL)


def face_down(table):
    table.scan(*map(m.Drawn, ("player_1", "banker_1", "player_2", "banker_2"), HIDDEN))


def face_down_and_voided(table):
    face_down(table)
    table.act("void")
    table.scan(m.Shown("player_1", "QS"), m.Verdict("player"))
    table.deal(NATURAL)


def face_down_and_keyed(table):
    table.scan(m.Drawn("player_1", None))
    table.act("key-card", card="QS")
    table.act("replace-card", slot="player_1", card="JH")


def kept_over(table):
    table.deal(NATURAL)
    table.scan(m.ExtraDrawn("QS"), m.Erred(2), m.ExtraKept("player_1", "QS"))


def discarded_in_view_of_the_camera(table):
    table.take(CameraChanged(ok=True), Felt(()))
    table.scan(m.ExtraDrawn("QS"), m.ExtraDiscarded("QS"))
    table.take(Felt((Box("player_1", "down", guesses=("JH",)),), "secret.jpg"))


def overdrawn_in_the_last_picture(table):
    table.take(CameraChanged(ok=True), Felt(()))
    table.deal(NATURAL)
    table.take(Tick(), seconds=30)
    table.scan(m.ExtraDrawn("QS"))
    table.take(Felt((Box("player_3", "up", guesses=("QS",)),), "secret.jpg"))


def overdrawn_at_a_reader(table):
    table.deal(f"{NATURAL} QS")
    table.act("keep-extra")


def queued_at_a_reader(table):
    table.deal(f"{NATURAL} QS JH")


def in_an_unknown_frame(table):
    table.scan(m.Drawn("player_1", None), m.SettingChanged("1", "QS"))


CASES = [
    (burnt, {}),
    (burnt_as_the_last_shoe_ends, {}),
    (burnt_before_a_lost_tail, {}),
    (face_down, FACE_DOWN),
    (face_down_and_voided, FACE_DOWN),
    (face_down_and_keyed, FACE_DOWN),
    (kept_over, FACE_DOWN),
    (discarded_in_view_of_the_camera, {"camera": {"source": "0"}}),
    (overdrawn_in_the_last_picture, {"camera": {"source": "0"}}),
    (overdrawn_at_a_reader, READER | {"table": READER["table"] | {"result_seconds": 9}}),
    (queued_at_a_reader, READER | {"table": {"burn": "none", "reveal": "hands"}}),
    (in_an_unknown_frame, {}),
]


def secrets_of(path):
    """The hidden cards, and the frames and pictures that carry them."""
    inputs = [body for (body,) in sql(path, "SELECT body FROM records WHERE kind = 'input'")]
    telling = [json.loads(body) for body in inputs if any(f'"{card}"' in body for card in HIDDEN)]
    assert telling
    carriers = [body[name] for body in telling for name in ("raw", "picture") if body.get(name)]
    names = [*(rf"\b{card}\b" for card in HIDDEN), *map(card_name, HIDDEN)]
    return re.compile("|".join([*names, *carriers]))


def all_that_readers_say(cli, folder):
    said = [cli("history"), cli("history", "--json"), cli("export"), cli("verify"), cli("report")]
    for shoe, coup in ((1, 1), (1, 2), (2, 1)):
        said.append(cli("history", "--json", "--shoe", shoe, "--coup", coup))
        said.append(cli("report", "--shoe", shoe, "--coup", coup, "--terminal", "term-1"))
    reports = [report.read_text() for report in folder.glob("*.html")]
    return "\n".join([*(ran.out + ran.err for ran in said), *reports])


@pytest.mark.parametrize(("play", "settings"), CASES)
def test_nothing_hidden_is_shown(tmp_path, cli, play, settings):
    with Croupier(tmp_path, **settings) as table:
        play(table)
        said = all_that_readers_say(cli, tmp_path)
    assert '"withheld":true' in said
    assert not secrets_of(table.path).findall(said)


@pytest.mark.parametrize(
    ("change", "rehashed"),
    [
        ("body = json_set(body, '$.slot', 'x')", False),
        ("body = json_set(body, '$.slot', 'banker_3')", True),
        ("body = json_remove(body, '$.how')", True),
        ("body = CAST(body || x'ff' AS TEXT)", False),
    ],
)
def test_no_message_about_damage_quotes_a_hidden_card(tmp_path, cli, change, rehashed):
    with Croupier(tmp_path, **FACE_DOWN) as table:
        face_down(table)
    secrets = secrets_of(table.path)
    sql(table.path, f"UPDATE records SET {change} WHERE type = 'reading'")
    if rehashed:
        rechain(table.path)
    said = all_that_readers_say(cli, tmp_path) + cli("backup").err
    assert "FAILS" in said
    assert not secrets.findall(said)


def test_an_auditor_sees_everything_once_the_shoe_is_changed(tmp_path, cli):
    with Croupier(tmp_path) as table:
        burnt(table)
        table.burn(["AS", "2S"])
    (coup,) = cli("history", "--json", "--shoe", 1, "--coup", 1).objects
    assert (
        tuple(record["card"] for record in coup["records"] if record["type"] == "burnt") == HIDDEN
    )
