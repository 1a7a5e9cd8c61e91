"""An ICC profile for a HEIC or AVIF photo that states its colours by the codes of ITU-T H.273.

Cameras' wide-gamut and HDR files do. Without a profile, their copies would look washed out.
"""

import struct
from functools import cache
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from mien.media.photo.boxes import span_of

_BT709, _BT2020, _DISPLAY_P3 = 1, 9, 12
# The x and y of red, green and blue. All three have the white D65.
_PRIMARIES = {
    _BT709: ((0.640, 0.330), (0.300, 0.600), (0.150, 0.060)),
    _BT2020: ((0.708, 0.292), (0.170, 0.797), (0.131, 0.046)),
    _DISPLAY_P3: ((0.680, 0.320), (0.265, 0.690), (0.150, 0.060)),
}
_HDR_TRANSFERS = (16, 18)  # PQ and HLG
_D65, _D50 = np.array([0.95046, 1, 1.08906]), np.array([0.9642, 1, 0.8249])
_BRADFORD = np.array(
    [[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]]
)
_CODES = struct.Struct(">4sHH")
_HEADER_BYTES, _ENTRY_BYTES = 128, 12


def stated_profile(file: BinaryIO) -> bytes | None:
    """The profile for a file's first colour box, which encoders write for the primary image."""
    span = span_of(file, b"meta", b"iprp", b"ipco", b"colr")
    if span is None or span[1] - span[0] < _CODES.size:
        return None
    file.seek(span[0])
    kind, primaries, transfer = _CODES.unpack(file.read(_CODES.size))
    return _profile_for(primaries, transfer) if kind == b"nclx" else None


def _profile_for(primaries: int, transfer: int) -> bytes | None:
    """None where the codes mean sRGB or are unknown. HDR is toned down as in videos."""
    if primaries not in _PRIMARIES or (primaries == _BT709 and transfer not in _HDR_TRANSFERS):
        return None
    return _profile(primaries, transfer if transfer in _HDR_TRANSFERS else None)


@cache
def _profile(primaries: int, hdr_transfer: int | None) -> bytes:
    """A display profile of ICC version 2, with one matrix and one curve."""
    light = np.rint(_light(hdr_transfer) * 65535).astype(">u2")
    curve = b"curv" + struct.pack(">II", 0, len(light)) + light.tobytes()
    name = f"H.273 primaries {primaries}\0".encode()
    tags = {
        b"desc": b"desc" + struct.pack(">II", 0, len(name)) + name + bytes(78),
        b"cprt": b"text" + bytes(4) + b"No copyright\0",
        b"wtpt": b"XYZ " + bytes(4) + _fixed(_D50),
    }
    for channel, column in zip((b"r", b"g", b"b"), _to_xyz(primaries).T, strict=True):
        tags |= {channel + b"XYZ": b"XYZ " + bytes(4) + _fixed(column), channel + b"TRC": curve}
    table, data = len(tags).to_bytes(4), b""
    start = _HEADER_BYTES + len(table) + _ENTRY_BYTES * len(tags)
    for tag, body in tags.items():
        table += tag + struct.pack(">II", start + len(data), len(body))
        data += body + bytes(-len(body) % 4)
    header = struct.pack(
        ">I4xI12s6H4s28x12s48x",
        start + len(data), 0x02100000, b"mntrRGB XYZ ", 2000, 1, 1, 0, 0, 0, b"acsp", _fixed(_D50),
    )  # fmt: skip
    return header + table + data


def _light(hdr_transfer: int | None) -> NDArray[Any]:
    """The light of each of the 256 levels, from 0 to 1."""
    levels = np.arange(256, dtype=np.uint8)
    if hdr_transfer is not None:
        from mien.media.video.tone_mapping import tone_map

        levels = tone_map(np.dstack([levels] * 3), hdr_transfer)[0, :, 1]
    srgb = levels / 255
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def _to_xyz(primaries: int) -> NDArray[Any]:
    """From linear RGB to XYZ under D50, the white of every profile."""
    directions = np.array([(x, y, 1 - x - y) for x, y in _PRIMARIES[primaries]]).T
    under_d65 = directions * np.linalg.solve(directions, _D65)
    gains = (_BRADFORD @ _D50) / (_BRADFORD @ _D65)
    return np.linalg.solve(_BRADFORD, gains[:, None] * (_BRADFORD @ under_d65))


def _fixed(values: NDArray[Any]) -> bytes:
    return np.rint(values * 65536).astype(">i4").tobytes()
