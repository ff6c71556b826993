"""PINs, as the settings store them."""

import hashlib
import hmac
import re
import secrets

PIN = re.compile(r"[0-9]{4,12}")
# The 1 is the format's version, and stands for the costs below.
FORMAT = re.compile(r"scrypt1:([0-9a-f]{32}):([0-9a-f]{64})")


def hashed(pin: str) -> str:
    return _with_salt(pin, secrets.token_hex(16))


def matches(pin: str, stored: str) -> bool:
    return hmac.compare_digest(_with_salt(pin, stored.split(":")[1]), stored)


def _with_salt(pin: str, salt: str) -> str:
    key = hashlib.scrypt(pin.encode(), salt=bytes.fromhex(salt), n=2**14, r=8, p=1, dklen=32)
    return f"scrypt1:{salt}:{key.hex()}"
