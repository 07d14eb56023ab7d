"""The checksum that finds damage in a stored record, and the digest that tells contents apart.

Stored files hold both, so neither may ever change.
"""

import hashlib
import zlib


def checksum(data: bytes | str) -> int:
    """The CRC-32 of some bytes, or of text in UTF-8."""
    return zlib.crc32(_as_bytes(data))


def digest(data: bytes | str, digits: int = 64) -> str:
    """The first hexadecimal digits of their SHA-256."""
    return hashlib.sha256(_as_bytes(data)).hexdigest()[:digits]


def _as_bytes(data: bytes | str) -> bytes:
    return data.encode() if isinstance(data, str) else data
