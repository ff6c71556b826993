import os
import re
import select
import socket
import subprocess
import termios
import tomllib
from types import SimpleNamespace

import pytest
import serial
import typer
from typer.testing import CliRunner

from controller.cli.commands.init import init
from controller.cli.doctor import detection, ports
from controller.config import load, parse
from controller.config.template import settings_text
from controller.errors import CannotRun
from tests.support.rig import TABLESIDE, Line
from tests.support.uart import heard

ANGEL_EYE_CARD = bytes.fromhex("0531448180033737") * 3
BEE_TEK_CARD = b" [Game]<Card:4S> "


@pytest.fixture
def line(tmp_path):
    line = Line(tmp_path / "shoe")
    line.plug()
    yield line
    line.unplug()


@pytest.fixture
def config(tmp_path):
    return tmp_path / "t1" / "table.toml"


@pytest.fixture
def run(config):
    app = typer.Typer()
    app.command()(init)

    def run(*options, typed=""):
        arguments = ["--config", str(config), *map(str, options)]
        return CliRunner().invoke(app, arguments, typed, catch_exceptions=False).output

    return run


def dealer(line, data, baud):
    """Draws a card when asked to, and the port hears it at whatever rate it is set to."""
    rates = {getattr(termios, f"B{rate}"): rate for rate in detection.RATES}

    def tell(text):
        if "Draw" in text:
            line.write(heard(data, baud, rates[termios.tcgetattr(line.near)[4]]))

    return tell


def test_with_no_terminal_it_listens_and_writes_settings_that_load(line, config):
    command = [*TABLESIDE, "init", "--config", config, "--id", "t1", "--port", line.path]
    tell, said = dealer(line, BEE_TEK_CARD, 9600), ""
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True
    ) as process:
        for text in process.stdout:
            tell(text)
            said += text
    assert process.returncode == 0
    scanner = load(config).scanner
    assert (scanner.port, scanner.protocol, scanner.baud) == (str(line.path), "bee-tek", 9600)
    assert "4S" not in said
    assert not select.select([line.far], [], [], 0)[0], "something was sent to the scanner"
    assert config.stat().st_mode & 0o777 == 0o600
    assert list(config.parent.iterdir()) == [config]


@pytest.mark.parametrize(
    ("data", "protocol", "baud"),
    [(ANGEL_EYE_CARD, "angel-eye", 4800), (b"1010\r\n", "lines", 19200)],
)
def test_it_tries_a_rate_a_card(line, data, protocol, baud):
    found = detection.detect(str(line.path), None, 30, dealer(line, data, baud))
    assert found == detection.Scanner(protocol, baud)


def test_behind_a_serial_server_the_rate_is_the_protocols_own():
    with socket.create_server(("127.0.0.1", 0)) as server:
        peers = []

        def tell(_):
            peers.append(server.accept()[0])
            peers[0].sendall(BEE_TEK_CARD)

        url = f"socket://127.0.0.1:{server.getsockname()[1]}"
        assert detection.detect(url, None, 30, tell) == detection.Scanner("bee-tek", 9600)
        peers[0].close()


def test_silence_noise_and_a_held_port_each_have_their_own_message(line):
    name = str(line.path)
    with pytest.raises(CannotRun, match=r"nothing came.*transmit line"):
        detection.detect(name, None, 0.1, print)
    with pytest.raises(CannotRun, match=r"none decoded.*at 9600 baud"):
        detection.detect(name, 9600, 30, dealer(line, ANGEL_EYE_CARD, 4800))
    with serial.Serial(name, exclusive=True), pytest.raises(CannotRun, match="another program"):
        detection.detect(name, None, 30, print)


def test_prompts_list_the_ports_by_names_that_last(run, config, line, tmp_path, monkeypatch):
    found = [
        SimpleNamespace(device="/dev/null", vid=None, description="n/a"),
        SimpleNamespace(device=os.ttyname(line.near), vid=0x403, description="FT232R"),
    ]
    monkeypatch.setattr(ports, "comports", lambda: found)
    monkeypatch.setattr(ports, "LASTING_NAMES", (tmp_path / "absent", tmp_path))
    said = run("--protocol", "lines", typed="vip-1\nbroker.test\n7\n\n")
    assert f"1  {line.path}  (FT232R)" in said
    assert "There is no port 7" in said
    settings = load(config)
    assert (settings.table.id, settings.mqtt.host) == ("vip-1", "broker.test")
    assert (settings.scanner.port, settings.scanner.protocol) == (str(line.path), "lines")


def test_a_table_may_have_no_scanner(run, config):
    run("--id", "t1", typed="none\n")
    assert load(config).scanner.protocol == "manual"
    assert load(config).rules().confirm is True


def test_a_relative_port_still_leads_to_the_device(run, config, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run("--id", 'a"\\b', "--port", "shoe", "--protocol", "angel-eye")
    assert (load(config).table.id, load(config).scanner.port) == ('a"\\b', str(tmp_path / "shoe"))


def test_it_never_overwrites(run, config):
    config.parent.mkdir()
    config.write_text("mine")
    with pytest.raises(CannotRun, match="already exists"):
        run("--id", "t1", "--protocol", "manual")
    assert config.read_text() == "mine"


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ([], "give --id"),
        (["--id", "t1"], "give --port"),
        (["--id", "a/b", "--port", "x"], "^table.id: "),
        (["--id", "t1", "--port", "/dev/null/shoe"], "cannot open /dev/null/shoe"),
        (["--id", "t1", "--port", "socket://127.0.0.1", "--protocol", "lines"], "host:4001"),
        (["--id", "t1", "--port", "x", "--protocol", "manual"], "takes no --port"),
    ],
)
def test_a_wrong_or_missing_answer_writes_nothing(run, config, options, said):
    with pytest.raises(CannotRun, match=said):
        run(*options)
    assert list(config.parent.glob("*")) == []


def test_each_default_that_the_file_shows_is_the_true_one(tmp_path):
    text = settings_text({"table": {"id": "t1"}, "scanner": {"port": "/dev/ttyUSB0"}})
    # A section that repeats, such as a member of staff, is absent by default.
    single = re.sub(r"(?ms)^#\[\[.*?(?=^\[|\Z)", "", text)
    bare, count = re.subn(r"(?m)^#(?=\w+ = .)", "", single)
    assert count > 30
    assert parse(tomllib.loads(bare), tmp_path) == parse(tomllib.loads(text), tmp_path)
