import re

import pytest

from controller.config import MOST_BYTES, load, parse
from controller.errors import CannotRun

LEAST = '[table]\nid = "t1"\n\n[scanner]\nport = "/dev/ttyUSB0"\n'


@pytest.fixture
def loaded(tmp_path):
    def loaded(content):
        path = tmp_path / "table.toml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load(path)

    return loaded


def with_table(line):
    return LEAST.replace("\n\n", f"\n{line}\n")


def test_a_name_and_a_port_are_enough(loaded, tmp_path):
    settings = loaded(LEAST)
    rules = settings.rules()
    assert (rules.decks, rules.betting_ms, rules.result_ms) == (8, 15_000, 3000)
    assert (settings.scanner.protocol, rules.scanner, rules.camera) == ("angel-eye", "shoe", False)
    assert (settings.mqtt.host, settings.display.host) == ("127.0.0.1", "127.0.0.1")
    assert settings.journal.path == tmp_path / "table.db"
    assert rules.limits["tie"] == (100, 10_000)


def test_a_table_with_no_scanner_needs_no_port(loaded):
    assert loaded('table.id = "t1"\nscanner.protocol = "manual"').rules().scanner == "none"


def test_relative_paths_start_at_the_file_wherever_it_is_read_from(tmp_path, monkeypatch):
    folder = tmp_path / "t1"
    folder.mkdir()
    (folder / "a.toml").write_text(
        'table.id = "t1"\nscanner = {port = "shoe", codes = "codes.json"}\n'
        'journal.path = "data/j.db"\ncamera.source = "film.mp4"\nmqtt.ca_file = "/etc/ca.pem"'
    )
    monkeypatch.chdir(tmp_path)
    settings = load(folder.relative_to(tmp_path) / "a.toml")
    assert settings.scanner.port == str(folder / "shoe")
    assert settings.scanner.codes == folder / "codes.json"
    assert settings.journal.path == folder / "data/j.db"
    assert settings.camera.source == str(folder / "film.mp4")
    assert settings.camera.profile == folder / "camera"
    assert str(settings.mqtt.ca_file) == "/etc/ca.pem"


@pytest.mark.parametrize("source", ["0", "picamera2", "picamera2:1", "rtsp://127.0.0.1/a"])
def test_what_is_no_path_is_left_alone(loaded, source):
    assert loaded(f'{LEAST}[camera]\nsource = "{source}"').camera.source == source


@pytest.mark.parametrize(
    "saved",
    [
        LEAST.encode("utf-8-sig"),
        LEAST.replace("\n", "\r\n"),
        "# Table 1\n\n" + LEAST.replace(" = ", "\t=  ").rstrip(),
        LEAST + 'protocol = " Angel_Eye "',
    ],
)
def test_a_file_as_editors_save_it_is_the_same_file(loaded, saved):
    assert loaded(saved) == loaded(LEAST)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("", "table.id is required"),
        ('table.id = "t1"', "scanner.port is required"),
        (with_table("deks = 6"), "unknown key table.deks; the nearest known one is table.decks"),
        (with_table("Decks = 6"), "the nearest known one is table.decks"),
        (LEAST + "decks = 6", "unknown key scanner.decks; the nearest known one is table.decks"),
        (LEAST + "[mqqt]\nport = 1", "unknown key mqqt; the nearest known one is mqtt"),
        (with_table("decks = 9"), "table.decks"),
        (with_table("decks = true"), "table.decks"),
        (with_table("betting_seconds = nan"), "table.betting_seconds"),
        (with_table("betting_seconds = -1"), "table.betting_seconds"),
        (with_table('burn = "all"'), "'first-card', 'fixed' or 'none'"),
        (LEAST.replace("t1", "a/b"), "table.id: it is part of every topic"),
        (LEAST + "[mqtt]\nport = 70000", "mqtt.port"),
        (LEAST + "[bets.limits]\ntie = [500, 100]", "bets.limits.tie: the least, 500, is above"),
        (LEAST + "[bets.limits]\ntie = [1.5, 100]", "bets.limits.tie"),
        (LEAST + "[bets.limits]\ntie = [100]", "bets.limits.tie"),
        (LEAST + "[bets.limits]\nplyer = [1, 2]", "plyer"),
        ("table = 5", "table"),
        ("[table]\nid = t1", "line 2"),
        (LEAST + LEAST, "line 6"),
        (LEAST.encode("utf-16"), "save it as UTF-8"),
        pytest.param("a = " + "[" * 100_000, "not valid TOML", id="deep"),
        pytest.param("#" * (MOST_BYTES + 1), "at most 1 MB", id="huge"),
    ],
)
def test_a_mistake_is_named_with_its_file(loaded, content, said):
    with pytest.raises(CannotRun, match=rf"table\.toml.*{re.escape(said)}"):
        loaded(content)


def test_every_mistake_is_named_at_once(loaded):
    with pytest.raises(CannotRun, match=r"table\.decks.*scanner\.baud"):
        loaded(with_table("decks = 0") + "baud = 1")


@pytest.mark.parametrize("name", ["absent.toml", "."])
def test_a_file_that_cannot_be_read_is_named(tmp_path, name):
    with pytest.raises(CannotRun, match=f"cannot read the settings {tmp_path}"):
        load(tmp_path / name)


def test_the_password_stays_out_of_what_is_journalled_and_logged(loaded):
    settings = loaded(LEAST + '[mqtt]\nusername = "t1"\npassword = "sesame"')
    assert settings.mqtt.password == "sesame"
    assert "sesame" not in repr(settings) + settings.model_dump_json()


@pytest.mark.parametrize(
    ("closing", "problem"),
    [
        ({"dragon_7": 50}, "bets.last_coups.dragon_7: that bet is not on offer"),
        ({"banker": 50}, "only a side bet"),
        ({"tie": 0}, "bets.last_coups.tie"),
    ],
)
def test_only_a_side_bet_on_offer_can_close_early(tmp_path, closing, problem):
    table = {"table": {"id": "t1"}, "scanner": {"protocol": "manual"}}
    rules = parse(table | {"bets": {"last_coups": {"tie": 50}}}, tmp_path).rules()
    assert rules.last_coups == {"tie": 50}
    with pytest.raises(ValueError, match=problem):
        parse(table | {"bets": {"last_coups": closing}}, tmp_path)
