"""HDR video (ITU-R BT.2100, PQ and HLG) to the ordinary RGB that face models were trained on."""

from functools import cache
from typing import Any

import cv2
import numpy as np
from av.video.reformatter import ColorTrc
from numpy.typing import NDArray

from mien.media.images import Image

_WHITE_NITS = 300  # paper white is 203 (ITU-R BT.2408), but phones expose brighter
_KNEE = 0.5  # of paper white: darker tones keep their brightness, lighter ones are compressed
_GAMMA = 2.2
_BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
)


def is_hdr(transfer: int) -> bool:
    return transfer in (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)


def tone_map(signal: Image, transfer: int) -> Image:
    to_light, to_display = _tables(transfer)
    return cv2.LUT(cv2.transform(cv2.LUT(signal, to_light), _BT2020_TO_BT709), to_display)


@cache
def _tables(transfer: int) -> tuple[NDArray[Any], NDArray[Any]]:
    to_nits = _pq_nits if transfer == ColorTrc.SMPTE2084 else _hlg_nits
    light = to_nits(np.linspace(0, 1, 256)) / _WHITE_NITS
    excess = np.maximum(light - _KNEE, 0)
    light = np.minimum(light, _KNEE) + (1 - _KNEE) * excess / (excess + 1 - _KNEE)
    display = np.linspace(0, 1, 65536) ** (1 / _GAMMA)
    return np.rint(light * 65535).astype(np.uint16), np.rint(display * 255).astype(np.uint8)


def _pq_nits(signal: NDArray[Any]) -> NDArray[Any]:
    power = signal ** (32 / 2523)
    ratio = np.maximum(power - 3424 / 4096, 0) / (2413 / 128 - 2392 / 128 * power)
    return 10_000 * ratio ** (16384 / 2610)


def _hlg_nits(signal: NDArray[Any]) -> NDArray[Any]:
    bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    return 1000 * np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2
