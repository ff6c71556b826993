"""How to mend a fault, whether the doctor met it or the running table reports it."""

from pathlib import Path

from controller.mqtt.connection import NOT_OURS
from controller.mqtt.session import HUNG_UP

ASK_AGAIN = "start the table, and run the doctor again"
NO_DATABASE = "check studio.database, and that PostgreSQL is running and lets this machine in"
NO_BROKER = "check mqtt.host, port and tls, and the network; here: sudo systemctl start mosquitto"
BAD_TLS = "check mqtt.ca_file, that mqtt.host is the name in the certificate, and the clock"
NOT_LET_IN = "check mqtt.port and mqtt.tls, and that the broker's CA signed mqtt.cert_file"
NO_BRIDGE = "check the central broker, the network, and the address and certificates in bridge.conf"
REFUSED = "check mqtt.username and mqtt.password against the broker's password file"
NO_PAGES = "give each table its own display.port, and set display.host to an address of this Pi"
SEE_THE_LOG = "read the table's log: journalctl -u 'tableside@*' -e"
MAKE_ROOM = "move old backups and pictures to another disk; never delete the journal or its -wal"


def broker_down(detail: str) -> str:
    signs = {
        NOT_OURS: "fix the studio fault; the table leaves the broker while it has no database",
        "refused the": REFUSED,
        "CERTIFICATE_VERIFY_FAILED": BAD_TLS,
        "_ssl.c": NOT_LET_IN,
        HUNG_UP: NOT_LET_IN,
    }
    return next((mend for sign, mend in signs.items() if sign in detail), NO_BROKER)


def set_up_camera(profile: Path) -> str:
    return f"stop the table, then: tableside-calibrate setup --profile {profile} --source SOURCE"


def camera(status: str, profile: Path) -> str:
    return {
        "absent": "check the camera's cable and camera.source, and that no other program has it",
        "frozen": "unplug the camera and plug it in again; a weak power supply can cause this",
        "dark": "turn the table's lights on, and uncover the lens",
        "blurred": "clean the lens, and focus it on the felt",
        "slow": "give the camera more light or a faster link, and stop other work on this machine",
        "colourless": "turn off the camera's night mode or black-and-white mode",
        "covered": "take away whatever lies on the card boxes",
        "unsteady": "fix the camera more firmly, and set the mains frequency in the camera set-up",
        "crowded": "take the extra card off the table",
        "moved": f"put the camera back, or {set_up_camera(profile)}",
        "uncalibrated": set_up_camera(profile),
    }.get(status, SEE_THE_LOG)
