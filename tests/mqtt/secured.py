"""Mosquitto on the shipped configuration, with only its folder and addresses changed."""

import subprocess

from tests.mqtt.floor import Broker
from tests.support.shared import ROOT, program
from tests.support.waiting import free_port, is_listening, wait_for

SHIPPED = ROOT / "systemd" / "mosquitto"
USERS = ("a", "b", "wallet", "pit")


def certify(folder, name, *, authority=None):
    """The commands of docs/broker.md."""
    command = [program("openssl"), "req", "-x509", "-newkey", "ec", "-noenc", "-days", "2"]
    command += ["-pkeyopt", "ec_paramgen_curve:P-256", "-subj", f"/CN={name}"]
    command += ["-keyout", f"{name}.key", "-out", f"{name}.crt"]
    if authority:
        command += ["-CA", f"{authority}.crt", "-CAkey", f"{authority}.key"]
        command += ["-addext", "basicConstraints=CA:FALSE"]
    else:
        command += ["-addext", "keyUsage=keyCertSign,cRLSign"]
    if name == "broker":
        command += ["-addext", "subjectAltName=DNS:localhost,IP:127.0.0.1"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


def _shipped(name, folder, changes):
    text = (SHIPPED / name).read_text()
    for old, new in ({"/etc/mosquitto/tableside": str(folder)} | changes).items():
        assert old in text
        text = text.replace(old, new)
    # Debian's own mosquitto.conf gives the first two.
    return f"persistence true\npersistence_location {folder}/\npersistence_file {name}.db\n{text}"


class Central(Broker):
    def __init__(self, folder):
        self.folder, self.tables_port = folder, free_port()
        certify(folder, "ca")
        for name in ("broker", "table-t1"):
            certify(folder, name, authority="ca")
        (folder / "acl").write_text((SHIPPED / "acl").read_text())
        passwords = folder / "passwords"
        passwords.write_text("".join(f"{user}:{user}-secret\n" for user in USERS))
        subprocess.run([program("mosquitto_passwd", "mosquitto"), "-U", passwords], check=True)
        listeners = {
            "listener 8883": "listener {port} 127.0.0.1",
            "listener 8884": f"listener {self.tables_port} 127.0.0.1",
        }
        super().__init__(folder, _shipped("tableside.conf", folder, listeners))

    def start(self):
        super().start()
        wait_for(lambda: is_listening(self.tables_port), "Mosquitto's second listener")
        return self

    def user(self, name):
        login = {"username": name, "password": f"{name}-secret"}
        return {"port": self.port, "ca_file": self.folder / "ca.crt", **login}

    def certified(self, name="table-t1"):
        files = {"cert_file": self.folder / f"{name}.crt", "key_file": self.folder / f"{name}.key"}
        return {"port": self.tables_port, "ca_file": self.folder / "ca.crt", **files}

    def bridged(self):
        """The broker on the table's own machine."""
        changes = {
            "listener 1883": "listener {port}",
            "central.example:8884": f"localhost:{self.tables_port}",
        }
        return Broker(self.folder, _shipped("bridge.conf", self.folder, changes))
