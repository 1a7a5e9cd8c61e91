"""The recording time of an AVCHD camcorder's `.MTS` file, which its container does not hold.

It is in the H.264 stream: a user data message of five-byte records, each a tag and its value.
"""

from contextlib import suppress
from datetime import datetime

_MESSAGE = bytes.fromhex("17ee8c60f84d11d98cd60800200c9a66") + b"MDPM"
_RECORD = 5
_LONGEST = 2 * 256 * _RECORD
_ZONE_YEAR_MONTH, _DAY_TIME = 0x18, 0x19


def recording_time(packet: bytes) -> datetime | None:
    """The camcorder's local time, with no zone, from the bytes of one coded picture."""
    start = 0
    while (found := packet.find(_MESSAGE, start)) >= 0:
        start = found + len(_MESSAGE)
        # H.264 puts a 3 after two zeros, so that no data looks like a start code.
        body = packet[start : start + _LONGEST].replace(b"\0\0\3", b"\0\0")
        places = range(1, len(body), _RECORD)[: int.from_bytes(body[:1])]
        records = {body[place]: body[place + 1 : place + _RECORD] for place in places}
        with suppress(KeyError, ValueError):
            digits = (records[_ZONE_YEAR_MONTH][1:] + records[_DAY_TIME]).hex()  # decimal, packed
            return datetime.fromisoformat(f"{digits[:8]}T{digits[8:]}")
    return None
