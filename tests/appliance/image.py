"""An arm64 Debian disk, as near as Debian comes to a freshly written Raspberry Pi OS card."""

import io
import shutil
import subprocess
import tarfile

from tests.support.shared import ROOT

FIRST_RELEASE = "08c7347"
SYSTEM = "linux-image-arm64 systemd-sysv dbus udev kmod sudo openssh-server"
FROM_THE_MANUAL = "python3-pip mosquitto espeak-ng v4l-utils"
NETWORK = "[Match]\nName=e*\n[Network]\nAddress=10.0.2.15/24\n"


def run(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, **options)


def build(folder):
    """Gives the disk, which later runs use again. The kernel and a login key lie beside it."""
    disk, tree, first = folder / "debian.img", folder / "tree", folder / "first"
    if disk.exists():
        return disk
    for stale in (tree, first):
        shutil.rmtree(stale, ignore_errors=True)
    (folder / "key").unlink(missing_ok=True)
    run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", folder / "key")
    files = {
        "etc/initramfs-tools/conf.d/small": "MODULES=list\n",
        "usr/share/initramfs-tools/modules.d/disk": "virtio_pci\nvirtio_blk\next4\n",
        "etc/systemd/network/guest.network": NETWORK,
        "etc/hostname": "table\n",
        "etc/hosts": "127.0.0.1 localhost table\n",
        "root/.ssh/authorized_keys": (folder / "key.pub").read_text(),
    }
    for name, text in files.items():
        (first / name).parent.mkdir(parents=True, exist_ok=True)
        (first / name).write_text(text)
    run(
        *("mmdebstrap", "--arch=arm64", "--variant=apt", "--setup-hook=sync-in first /"),
        f"--include={SYSTEM} {FROM_THE_MANUAL}",
        '--customize-hook=systemctl --root="$1" enable systemd-networkd',
        *("bookworm", tree),
        cwd=folder,
    )
    for name in ("vmlinuz", "initrd.img"):
        shutil.copy(next(tree.glob(f"boot/{name}-*")), folder / name)
    run("mke2fs", "-q", "-F", "-t", "ext4", "-d", tree, draft := folder / "draft.img", "6G")
    shutil.rmtree(tree)
    return draft.rename(disk)


def release(folder, commit):
    """That commit's files, with the wheels that the manual takes to a Pi that has no internet."""
    archive = run("git", "-C", ROOT, "archive", commit, stdout=subprocess.PIPE).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    run(folder / "systemd/check-wheels.sh", folder / "wheels")
    shutil.rmtree(folder / "wheels/3.13")
    return folder
