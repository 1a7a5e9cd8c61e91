"""Notice and repair noise and dead pixels, which defeat detection long before recognition."""

import cv2
import numpy as np

from mien.media.images import Image

_BLOCK, _BLOCKS_A_SIDE = 16, 8
_DEAD_CONTRAST = 45
_DEAD_SHARE = 0.007
_HARMLESS_NOISE = 8.0  # deviation of the brightness, in grey levels


def repaired(image: Image) -> Image:
    """The image itself if it is clean; otherwise a cleaned copy."""
    if min(image.shape[:2]) < _BLOCK:
        return image
    noise, dead_share = _measure(image)
    if dead_share > _DEAD_SHARE:
        image = _without_dead_pixels(image)
        noise, _ = _measure(image)
    return _without_noise(image, noise) if noise > _HARMLESS_NOISE else image


def _measure(image: Image) -> tuple[float, float]:
    """Damage is everywhere and texture is not, so the calmer of some sample blocks decide."""
    rows, columns = (
        np.linspace(0, side - _BLOCK, _BLOCKS_A_SIDE).astype(int).tolist()
        for side in image.shape[:2]
    )
    strip = np.concatenate([image[y : y + _BLOCK, x : x + _BLOCK] for y in rows for x in columns])
    grey = cv2.cvtColor(strip, cv2.COLOR_RGB2GRAY)
    blocks = grey.reshape(-1, _BLOCK, _BLOCK).astype(np.int16)
    diagonal = blocks[:, ::2, ::2] + blocks[:, 1::2, 1::2] - blocks[:, ::2, 1::2]
    diagonal -= blocks[:, 1::2, ::2]
    spread = np.sort(np.abs(diagonal).reshape(len(blocks), -1).mean(1))
    noise = float(spread[len(spread) // 3]) * np.sqrt(np.pi / 8)
    outlying = cv2.absdiff(grey, cv2.medianBlur(grey, 3)) > _DEAD_CONTRAST
    shares = np.sort(outlying.reshape(len(blocks), -1).mean(1))
    # Black pixels do not show in the dark, so a third of the blocks is enough.
    is_sparse = np.median(np.abs(diagonal)) < _HARMLESS_NOISE * 1.5
    return noise, float(shares[len(shares) * 2 // 3]) if is_sparse else 0.0


def _without_dead_pixels(image: Image) -> Image:
    median = cv2.medianBlur(image, 3)
    suspect = (cv2.absdiff(image, median) > _DEAD_CONTRAST // 2) | (image == 0) | (image == 255)
    return np.where(suspect, median, image)


def _without_noise(image: Image, noise: float) -> Image:
    """Smooth colour a lot and brightness a little: a face's detail is in its brightness."""
    strength = float(np.sqrt(noise / 24))
    planes = cv2.cvtColor(image, cv2.COLOR_RGB2YCrCb)
    brightness = cv2.GaussianBlur(planes[..., 0], (0, 0), 0.9 * strength)
    planes = cv2.GaussianBlur(planes, (0, 0), 4 * strength)
    planes[..., 0] = cv2.bilateralFilter(brightness, 7, noise, 2 * strength)
    return cv2.cvtColor(planes, cv2.COLOR_YCrCb2RGB)
