"""`make appliance`: install tableside on an emulated arm64 machine, as the manual says, and try it.

It needs root, for mmdebstrap, and tests the last commit. No figure from it says how fast a Pi is.
"""

import json
import shutil
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path
from random import Random

import cv2

from controller.devices.camera.controls import CONTROLS_FILE, Controls
from controller.game.cards import DECK
from controller.game.tableau import SLOTS, hands_of, lay_out
from controller.rehearsal.simulator.camera.studio import Scene, Studio
from firmware_protocol import PROTOCOLS
from firmware_protocol.messages import Started, Verdict
from tests.appliance import image
from tests.appliance.guest import Guest
from tests.appliance.table import FOLDER, Table
from tests.support.broker import Listener, Mosquitto
from tests.support.coups import shoe_messages
from tests.support.shared import ROOT, SHARED

HOST = "10.0.2.2"  # this machine's loopback, as the guest reaches it
POWER_CUTS = 10
SEEING = ("ok", "dark", "blurred", "moved", "colourless", "slow")  # test bars are no table


class Trial:
    """Each step begins where the last one ended."""

    def __init__(self, folder, guest, broker, listener):
        self.folder, self.guest, self.broker, self.listener = folder, guest, broker, listener
        self.table, self.rng = Table(guest, listener), Random(1)
        self.cards = self.rng.sample(DECK * 2, 2 * len(DECK))

    def deal(self, meanwhile=lambda: None, stake=0):
        """A coup, with something done after its second card. Its result must be right."""
        table, number = self.table, len(self.listener.events("result")) + 1
        laid = lay_out(self.cards)
        del self.cards[: len(laid)]
        messages = shoe_messages(" ".join(laid.values()))
        if stake:
            assert table.bet(stake)["type"] == "accepted"
        table.send(*messages[:2])
        table.cards_out(2)
        meanwhile()
        table.wait_health("scanner", "ok")
        table.send(*messages[2:])
        assert table.result(number) == tuple(map(list, hands_of(laid)))
        if stake:
            table.wait(lambda: self.listener.on("ledger")[-1]["type"] == "settlement", "a payout")
            assert self.listener.on("ledger")[-1]["bets"] == {"player": stake}

    def restart(self):
        self.table.starts_after(lambda: self.guest.run("systemctl restart tableside@t1"))

    def install_the_first_release(self):
        guest, table = self.guest, self.table
        table.install(image.release(self.folder / "first", image.FIRST_RELEASE))
        guest.plug(1)
        port = table.wait(lambda: guest.run("ls /dev/tableside/serial-*", may_fail=True), "udev")
        assert guest.run("cat /sys/bus/usb-serial/drivers/ftdi_sio/*/latency_timer") == "1\n"
        table.command(f"init --id t1 --port {port.strip()} --protocol angel-eye --broker {HOST}")
        table.set("mqtt", "port", self.broker.port)
        for timer in ("betting_seconds", "result_seconds"):
            table.set("table", timer, 0)
        guest.run("systemctl enable --now tableside@t1 tableside-backup@t1.timer")
        table.wait_health("scanner", "ok")
        self.deal(stake=500)

    def upgrade_in_mid_coup(self):
        def upgrade():
            self.guest.run("systemctl start tableside-backup@t1")
            self.table.install(image.release(self.folder / "new", "HEAD"))
            self.restart()

        self.deal(upgrade, stake=600)
        findings = map(json.loads, self.table.command("doctor --json", may_fail=True).splitlines())
        assert [one for one in findings if one["status"] == "fault"] == []

    def reload_the_settings(self):
        process = self.table.service("MainPID")
        self.table.set("table", "result_seconds", 1)
        self.table.set("display", "currency", "EUR")
        self.guest.run("systemctl reload tableside@t1")
        self.deal(stake=700)
        self.table.wait(lambda: self.listener.state.get("currency") == "EUR", "the new currency")
        assert self.table.service("MainPID") == process

    def move_the_adapter_in_mid_coup(self):
        guest, table = self.guest, self.table

        def move(to):
            guest.unplug()
            table.wait_health("scanner", "down")
            guest.plug(to)

        def wrong_socket():
            """The name follows the socket, so that no table reads another's shoe."""
            move(2)
            table.wait(
                lambda: "serial-1-2" in table.wait_health("scanner", "down")["detail"], "advice"
            )
            move(1)

        self.deal(wrong_socket)
        table.set("scanner", "port", guest.run("ls /dev/serial/by-id/*").strip())
        self.restart()
        table.wait_health("scanner", "ok")
        self.deal(lambda: move(3))

    def let_the_watchdog_restart_a_frozen_table(self):
        def freeze():
            self.guest.run(f"kill -STOP {self.table.service('MainPID')}")

        self.deal(lambda: self.table.starts_after(freeze), stake=800)
        assert "Watchdog timeout" in self.guest.run("journalctl -u tableside@t1")

    def let_the_timer_make_a_backup(self):
        def backups():
            return self.guest.run(f"ls {FOLDER}/backups/*.db").split()

        before = backups()
        self.guest.run("date -s 'tomorrow 05:31'")
        self.table.wait(lambda: len(backups()) > len(before), "a backup")

    def cut_the_power(self):
        guest, table = self.guest, self.table

        def cut():
            guest.cut_power()
            table.starts_after(guest.power_on)
            guest.plug(1)

        guest.run("sync")
        for at in range(POWER_CUTS):
            if at % 2:  # as soon as a result is heard
                self.deal()
                cut()
                table.wait_health("scanner", "ok")
            else:
                self.deal(cut, stake=1000 + at)

    def play_a_real_shoes_capture(self):
        capture = SHARED / "scanners/angel_long_session.bin"
        if not capture.exists():
            return f"skipped: ../shared/scanners/{capture.name} is absent"
        expected = map(json.loads, capture.with_suffix(".expected.jsonl").read_text().splitlines())
        decoder, number = PROTOCOLS["angel-eye"].decoder(), len(self.listener.events("result"))
        self.table.send(Started())
        for byte in capture.read_bytes():
            self.guest.shoe.sendall(bytes([byte]))
            time.sleep(10 / 4800)
            said = [frame.message for frame in decoder.feed(bytes([byte]))]
            if any(isinstance(one, Verdict) and one.winner != "aborted" for one in said):
                coup, number = next(expected), number + 1
                assert self.table.result(number) == (coup["player"], coup["banker"])
        assert next(expected, None) is None
        return None

    def find_all_that_was_published_in_the_journal(self):
        events = self.listener.events()
        assert [event["seq"] for event in events] == list(range(1, len(events) + 1))
        self.table.command("verify")
        exported = map(json.loads, self.table.command("export --json").splitlines())
        kept = {row["seq"] for row in exported if row["type"] == "result"}
        assert kept == {event["seq"] for event in self.listener.events("result")}

    def open_a_camera_and_take_it_away(self):
        guest, table, profile = self.guest, self.table, self.folder / "camera"
        Studio().write_profile(profile)
        (profile / CONTROLS_FILE).write_text(Controls(gain=77).model_dump_json())
        guest.copy(profile, f"{FOLDER}/camera")
        guest.run(f"chown -R tableside: {FOLDER}/camera")
        guest.run("modprobe vivid n_devs=1 node_types=1 && udevadm settle")
        table.set("camera", "source", "/dev/video0")
        self.restart()
        for _ in range(2):
            table.wait_health("camera", *SEEING)
            table.wait(lambda: guest.run("v4l2-ctl -C gain").split()[1] == "77", "the gain")
            guest.run("echo vivid.0 > /sys/bus/platform/drivers/vivid/unbind")
            table.wait_health("camera", "absent")
            guest.run("echo vivid.0 > /sys/bus/platform/drivers/vivid/bind")

    def read_the_same_cards_as_this_machine(self):
        photos, studio = self.folder / "photos", Studio()
        photos.mkdir()
        for number in range(4):
            cards = tuple(map(studio.lay, SLOTS, self.rng.sample(DECK, 6)))
            cv2.imwrite(str(photos / f"drawn-{number}.png"), studio.shoot(Scene(cards)))
        for photo in sorted(SHARED.glob("photos/*/test_*.jpg"))[::10]:
            shutil.copy(photo, photos / f"{photo.parent.name}-{photo.name}")
        self.guest.run("systemctl stop tableside@t1")
        self.guest.copy(photos, "photos")
        names = sorted(photo.name for photo in photos.iterdir())
        there = self.guest.run(f"cd photos && tableside-calibrate read --json {' '.join(names)}")
        read = [Path(sys.executable).with_name("tableside-calibrate"), "read", "--json", *names]
        assert there == image.run(*read, cwd=photos, capture_output=True, text=True).stdout
        cards = sum(len(json.loads(line)["cards"]) for line in there.splitlines())
        return f"{cards} cards in {len(names)} pictures"


def main(built):
    built.mkdir(parents=True, exist_ok=True)
    image.build(built)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        broker = stack.enter_context(closing(Mosquitto(folder))).start()
        listener = stack.enter_context(closing(Listener(broker.port)))
        guest = Guest(built, folder)
        stack.callback(guest.cut_power)
        guest.power_on()
        trial = Trial(folder, guest, broker, listener)
        for name, step in vars(Trial).items():
            if callable(step) and name not in ("__init__", "deal", "restart"):
                print(name.replace("_", " ").capitalize(), end=": ", flush=True)
                try:
                    print(step(trial) or "ok", flush=True)
                except AssertionError:
                    print(guest.run("journalctl -u 'tableside*' -n 40", may_fail=True))
                    raise


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "build/appliance")
