import gzip
import json
import socket
import time
import wave
from io import BytesIO

import pytest

from controller.web.console import feed, routes, server
from tests.support.console import PINS, STAFF, call
from tests.support.coups import NATURAL
from tests.support.shared import program
from tests.support.waiting import wait_for

HERE = {"shoe": 1, "coup": 1}


def answer(served, name, body, **headers):
    status, content, _ = served.call(f"/api/actions/{name}", body, **headers)
    return status, content["reason"]


def sign_in(served, name):
    status, _, headers = served.call("/api/session", {"name": name, "pin": PINS[name]})
    assert status == 200
    assert "HttpOnly" in headers["Set-Cookie"]
    return headers["Set-Cookie"].split(";")[0]


def test_a_script_acts_once_on_the_coup_that_it_names(serve):
    served = serve({"scanner": "none"})
    body = HERE | {"card": "10h", "version": served.call("/api/state")[1]["console"]["version"]}
    assert answer(served, "key-card", body) == (200, "done")
    assert answer(served, "key-card", body) == (409, "stale")
    assert answer(served, "void", {"shoe": 1, "coup": 2}) == (409, "stale")
    assert answer(served, "resume", HERE) == (409, "not-offered")
    assert answer(served, "explode", HERE) == (404, "unknown")
    assert served.call("/api/state")[1]["player"] == ["TH"]


def test_a_bad_body_is_named_and_never_reaches_the_table(serve):
    served = serve()
    for name, body, named in [
        ("pause", {"shoe": 1}, "coup"),
        ("pause", {"shoe": True, "coup": 1}, "shoe"),
        ("pause", {"shoe": 2**70, "coup": 1}, "shoe"),
        ("pause", HERE | {"by": "someone else"}, "by"),
        ("pause", HERE | {"why": "\ud800"}, "body"),
        ("pause", "[" * 5000, "body"),
        ("pause", "", "body"),
        ("key-card", HERE | {"card": "1X"}, "card"),
        ("key-card", HERE | {"card": "AS", "slot": "player_4"}, "slot"),
        ("handover", HERE, "dealer"),
        ("correct", HERE | {"why": "no cards named"}, "player"),
    ]:
        status, content, _ = served.call(f"/api/actions/{name}", body)
        assert (status, content["detail"].split(":")[0]) == (400, named)
    assert served.call("/api/actions/pause", HERE | {"why": "x" * 20_000})[0] == 413
    assert not served.asked


@pytest.mark.parametrize("encoding", ["gzip", "deflate", "br", "zstd"])
def test_a_body_that_is_not_encoded_as_it_says_is_refused_quietly(serve, caplog, encoding):
    served, headers = serve(), {"Content-Encoding": encoding}
    for path in ("/api/actions/pause", "/api/session"):
        assert served.call(path, b"junk" * 100, **headers)[0] == 400
    assert served.call("/healthz", b"junk" * 100, "GET", **headers)[0] in (200, 400)
    packed = gzip.compress(json.dumps(HERE).encode())
    assert answer(served, "pause", packed, **{"Content-Encoding": "gzip"}) == (200, "done")
    assert caplog.records == []


def test_another_site_can_neither_act_nor_read(serve):
    served = serve()
    for headers in [
        {"Origin": "https://example.com"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Host": "example.com"},
        {"Host": "192.0.2.1"},
        {"Host": "localhost.example.com", "Origin": "http://localhost.example.com"},
        {"Host": "[:"},
        {"Host": ""},
    ]:
        assert answer(served, "pause", HERE, **headers) == (403, "foreign"), headers
        assert served.call("/api/state", **headers)[0] == 403
        assert served.call("/ws", **headers)[0] == 403
    assert not served.asked
    assert served.call("/healthz", Host="monitor.example")[0] == 200
    assert answer(served, "pause", HERE, Origin=served.url) == (200, "done")


def test_read_only_pages_answer_to_their_names_and_offer_nothing(serve):
    served = serve(read_only=True, names=["Table1.example"])
    assert served.call("/scoreboard", Host="table1.example:8080")[0] == 200
    assert answer(served, "pause", HERE) == (403, "read-only")


def test_staff_sign_in_and_only_a_supervisor_voids(serve):
    served = serve({"scanner": "reader"}, staff=STAFF)
    served.table.read("AS")
    assert answer(served, "void", HERE) == (401, "sign-in")
    assert served.call("/picture")[0] == 401
    cookie = sign_in(served, "Dealer A")
    assert answer(served, "void", HERE, Cookie=cookie) == (403, "supervisor")
    for name, pin, expected in [
        ("Dealer A", PINS["Dealer A"], (403, "supervisor")),
        ("Pit B", PINS["Dealer A"], (401, "wrong-pin")),
        ("Pit B", PINS["Pit B"], (200, "done")),
    ]:
        body = HERE | {"supervisor": {"name": name, "pin": pin}}
        assert answer(served, "void", body, Cookie=cookie) == expected
    assert [action.by for action in served.asked] == ["Dealer A", "Dealer A", "Pit B"]

    stranger = {"shoe": 1, "coup": 2, "dealer": "Nobody"}
    assert answer(served, "handover", stranger, Cookie=cookie) == (400, "invalid")
    served.call("/api/session", None, "DELETE", Cookie=cookie)
    assert answer(served, "pause", HERE, Cookie=cookie) == (401, "sign-in")


def test_new_settings_apply_at_once_and_sign_out_only_those_who_have_left(serve):
    served = serve(staff=STAFF)
    dealer, pit = sign_in(served, "Dealer A"), sign_in(served, "Pit B")
    assert served.call("/api/state", Host="t1.example")[0] == 403
    served.reconfigure(staff=[STAFF[0] | {"role": "supervisor"}], names=["t1.example"])
    wait_for(lambda: served.call("/api/state", Host="t1.example")[0] == 200)
    assert served.call("/api/session", Cookie=dealer)[1]["role"] == "supervisor"
    assert answer(served, "pause", HERE, Cookie=pit) == (401, "sign-in")
    served.reconfigure(read_only=True)
    wait_for(lambda: served.call("/api/state", Host="t1.example")[0] == 403)
    assert served.call("/api/session", Cookie=pit)[1]["name"] is None
    assert answer(served, "pause", HERE, Cookie=dealer) == (403, "read-only")


def test_a_dealer_taken_off_the_staff_is_not_on_later_coups(serve):
    served = serve(staff=STAFF)
    assert answer(served, "handover", HERE, Cookie=sign_in(served, "Dealer A")) == (200, "done")
    served.reconfigure(staff=STAFF, names=["t1.example"])
    wait_for(lambda: served.call("/api/state", Host="t1.example")[0] == 200)
    assert served.call("/api/state")[1]["dealer"] == "Dealer A"
    served.reconfigure(staff=STAFF[1:])
    wait_for(lambda: served.call("/api/state")[1]["dealer"] == "")


def test_health_fails_with_the_disk_or_a_stuck_table(serve, monkeypatch):
    served = serve()
    served.health["broker"] = "down"
    served.show()
    status, content, _ = served.call("/healthz")
    assert (status, content["id"], content["health"]["broker"]["status"]) == (200, "t1", "down")
    assert served.call("/metrics")[:2] == (200, b"up 1\n")
    served.health["disk"] = "failing"
    served.show()
    assert served.call("/healthz")[0] == 503

    served.health["disk"], served.beating = "ok", False
    served.show()
    monkeypatch.setattr(feed, "SILENT_SECONDS", 0.05)
    wait_for(lambda: served.call("/healthz")[1]["table"] == "stuck")
    assert (served.call("/healthz")[0], served.call("/api/state")[0]) == (503, 503)


def test_a_taken_port_is_reported_and_tried_again(serve, monkeypatch):
    monkeypatch.setattr(server, "RETRY_SECONDS", 0.02)
    with socket.create_server(("127.0.0.1", 0)) as squatter:
        port = squatter.getsockname()[1]
        served = serve(port=port)
    wait_for(lambda: len(served.reports) == 2)
    detail = f"cannot listen on 127.0.0.1 port {port}: Address already in use"
    assert served.reports == [("down", detail), ("ok", "")]
    assert served.call("/")[0] == 200


def test_the_countdown_runs_by_the_steady_clock(serve):
    served = serve({"betting_ms": 600_000})  # and its wall clock is in 1970
    first = served.call("/api/state")[1]["seconds_left"]
    time.sleep(0.01)
    served.show()
    assert 500 < served.call("/api/state")[1]["seconds_left"] < first <= 600


def open_socket(port):
    page = socket.create_connection(("127.0.0.1", port), timeout=30)
    page.sendall(
        b"GET /ws HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
        b"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n"
    )
    return page, int(page.recv(12).split()[1])


def test_a_page_that_stops_reading_is_dropped_and_its_place_is_freed(serve, monkeypatch):
    monkeypatch.setattr(routes, "STUCK_SECONDS", 0.2)
    monkeypatch.setattr(routes, "MOST_PAGES", 1)
    served = serve()
    stuck, status = open_socket(served.port)
    statuses = [status]

    def another_page_gets_in():
        page, status = open_socket(served.port)
        page.close()
        statuses.append(status)
        served.show(dealer="x" * 1_000_000)
        return status == 101

    with stuck:
        wait_for(another_page_gets_in)
    assert statuses[:2] == [101, 503]


def test_idle_connections_make_way_for_new_ones(serve, monkeypatch):
    monkeypatch.setattr(routes, "MOST_CONNECTIONS", 1)
    served = serve()
    assert served.call("/healthz")[0] == 200
    with socket.create_connection(("127.0.0.1", served.port), timeout=30) as idle:
        assert [served.call("/healthz")[0] for _ in range(2)] == [200, 200]
        assert idle.recv(1) == b""


def test_only_the_catalogues_words_are_spoken(serve):
    program("espeak-ng")
    served = serve(speech="outcomes")
    for language in ("en", "zh-Hans", "zh-Hant", "ko", "es"):
        status, sound, _ = served.call(f"/speech/{language}/say.wins?hand=banker&high=7&low=6")
        with wave.open(BytesIO(sound)) as wav:
            assert (status, len(sound) / 2 / wav.getframerate() > 1) == (200, True)
    for path in ("en/say.burn?count=--help", "en/say.wins?hand=x", "en/hello", "fr/say.void"):
        assert served.call(f"/speech/{path}")[0] == 404


def test_the_daemon_corrects_a_coup_once_and_journals_no_pin(rig):
    rig.start(display={"staff": STAFF})
    rig.deal(NATURAL)
    rig.listener.wait_events("result")
    port = rig.settings["display"]["port"]
    signed = call(port, "/api/session", {"name": "Pit B", "pin": PINS["Pit B"]})
    cookie = signed[2]["Set-Cookie"].split(";")[0]
    body = HERE | {"why": "video", "revision": 1, "player": ["8S", "KH"], "banker": ["2D", "7C"]}
    broken = body | {"player": ["AS", "KH"], "banker": ["2D", "2C"]}
    statuses = [
        call(port, "/api/actions/correct", b, Cookie=cookie)[0] for b in (broken, body, body)
    ]
    assert statuses == [400, 200, 409]
    stands = call(port, "/api/coups/1/1")[1]
    assert (stands["revision"], stands["banker"], stands["void"]) == (1, ["2D", "7C"], False)
    assert call(port, "/api/coups/1/2")[0] == 404
    assert rig.stop() == 0
    journal = b"".join(path.read_bytes() for path in rig.folder.glob("table.db*"))
    assert json.dumps("Pit B").encode() in journal
    assert b"scrypt" not in journal


@pytest.mark.parametrize("path", ["/", "/static/console/console.html"])
def test_no_other_site_may_frame_the_console(serve, path):
    assert "frame-ancestors 'self'" in serve().call(path)[2]["Content-Security-Policy"]
