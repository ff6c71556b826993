"""The emulated machine: its power, its shell and its USB sockets."""

import json
import shlex
import socket
import subprocess
from itertools import count

from tests.appliance.image import run
from tests.support.waiting import free_port, wait_for

PATIENCE = 900  # seconds; emulation is slow


class Guest:
    def __init__(self, built, folder):
        """`built` has the disk. What the guest writes goes to a file of its own, in `folder`."""
        self._built, self._folder, self._port = built, folder, free_port()
        self._qemu = self._monitor = self.shoe = None
        self._adapters, self.pages_port = count(), free_port()
        base = ("-F", "raw", "-b", built.resolve() / "debian.img")
        run("qemu-img", "create", "-q", "-f", "qcow2", *base, folder / "disk.qcow2")

    def power_on(self):
        folder = self._folder
        options = {
            "-machine": "virt",
            "-cpu": "cortex-a72",  # a Pi 4's
            "-smp": 2,
            "-m": 2048,
            "-kernel": self._built / "vmlinuz",
            "-initrd": self._built / "initrd.img",
            "-append": "root=/dev/vda rw quiet",
            "-drive": f"file={folder}/disk.qcow2,if=virtio,cache=directsync",
            "-netdev": f"user,id=net,hostfwd=tcp:127.0.0.1:{self._port}-:22",
            "-device": "qemu-xhci,id=usb",
            "-display": "none",
            "-serial": f"file:{folder}/console.log",
        }
        ours, theirs = socket.socketpair()
        command = ["qemu-system-aarch64", *(str(word) for pair in options.items() for word in pair)]
        command += ["-device", "virtio-net-pci,netdev=net,romfile="]
        command += ["-chardev", f"socket,id=qmp,fd={theirs.fileno()}", "-mon", "qmp,mode=control"]
        with ours, theirs:
            self._qemu = subprocess.Popen(command, pass_fds=[theirs.fileno()])
            self._monitor = ours.makefile("rw")
        self._order("qmp_capabilities")
        wait_for(lambda: self._ssh("true").returncode == 0, "the guest to start", PATIENCE, 2)

    def cut_power(self):
        if self._qemu:
            self._qemu.kill()
            self._qemu.wait()
            self._monitor.close()
        if self.shoe:
            self.shoe.close()
        self._qemu = self.shoe = None
        (self._folder / "ssh").unlink(missing_ok=True)

    def _order(self, name, **arguments):
        print(json.dumps({"execute": name, "arguments": arguments}), file=self._monitor, flush=True)
        answer = next(one for one in map(json.loads, self._monitor) if {"return", "error"} & {*one})
        assert "return" in answer, answer

    def plug(self, socket_number):
        """An FTDI adapter, with `shoe` at the far end of its cable."""
        self._adapter = f"adapter{next(self._adapters)}"
        with socket.create_server(("127.0.0.1", 0)) as server:
            far = {"host": "127.0.0.1", "port": str(server.getsockname()[1])}
            cable = {"addr": {"type": "inet", "data": far}, "server": False}
            self._order("chardev-add", id=self._adapter, backend={"type": "socket", "data": cable})
            self.shoe = server.accept()[0]
        where = {"bus": "usb.0", "port": str(socket_number), "chardev": self._adapter}
        self._order("device_add", driver="usb-serial", id=self._adapter, serial="SHOE1", **where)

    def unplug(self):
        self._order("device_del", id=self._adapter)
        self.shoe.close()
        self.shoe = None

    def _ssh(self, command, **options):
        settings = {
            "BatchMode": "yes",
            "ConnectTimeout": 30,
            "ControlMaster": "auto",
            "ControlPath": self._folder / "ssh",
            "ControlPersist": "yes",
            "IdentityFile": self._built / "key",
            "LocalForward": f"127.0.0.1:{self.pages_port} 127.0.0.1:8080",
            "LogLevel": "ERROR",
            "StrictHostKeyChecking": "accept-new",
            "UserKnownHostsFile": self._folder / "known_hosts",
        }
        ssh = [
            "ssh",
            "-F",
            "none",
            "-p",
            str(self._port),
            *(f"-o{k}={v}" for k, v in settings.items()),
        ]
        options.setdefault("stdin", subprocess.DEVNULL)
        return subprocess.run(
            [*ssh, "root@127.0.0.1", command],
            capture_output=True,
            text=True,
            check=False,
            **options,
        )

    def run(self, command, *, may_fail=False, **options):
        ran = self._ssh(command, **options)
        assert may_fail or ran.returncode == 0, f"{command}\n{ran.stdout}{ran.stderr}"
        return ran.stdout

    def copy(self, folder, to):
        with subprocess.Popen(["tar", "-c", "-C", folder, "."], stdout=subprocess.PIPE) as tar:
            to = shlex.quote(to)
            self.run(f"mkdir -p {to} && tar -xm --no-same-owner -C {to}", stdin=tar.stdout)
