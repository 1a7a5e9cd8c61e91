"""Notice and repair noise and dead pixels, which defeat detection long before recognition."""

import cv2
import numpy as np

from mien.media.images import Image

_BLOCK, _BLOCKS_A_SIDE = 16, 8
_DEAD_CONTRAST = 45
_DEAD_SHARE = 0.007
_SMEARED = 3.0
_HARMLESS_NOISE = 8.0  # deviation of the brightness, in grey levels


def repaired(image: Image, *, gently: bool = False) -> Image:
    """The image itself if it is clean; else a cleaned copy, which `gently` keeps sharp."""
    if min(image.shape[:2]) < _BLOCK:
        return image
    sample = _sample(image)
    if _has_dead_pixels(sample):
        image = _without_dead_pixels(image)
        sample = _sample(image)
    noise = _noise(sample)
    return _without_noise(image, noise, gently) if noise > _HARMLESS_NOISE else image


def _sample(image: Image) -> Image:
    """Blocks from all over the image, stacked. Damage shows in all, and texture only in some."""
    rows, columns = (
        [(side - _BLOCK) * i // (_BLOCKS_A_SIDE - 1) for i in range(_BLOCKS_A_SIDE)]
        for side in image.shape[:2]
    )
    return np.concatenate([image[y : y + _BLOCK, x : x + _BLOCK] for y in rows for x in columns])


def _noise(sample: Image) -> float:
    """The deviation of the brightness, from the diagonal Haar detail of the calmer blocks."""
    grey = cv2.cvtColor(sample, cv2.COLOR_RGB2GRAY).astype(np.int16)
    diagonal = grey[::2, ::2] + grey[1::2, 1::2] - grey[::2, 1::2] - grey[1::2, ::2]
    spread = np.sort(np.abs(diagonal).reshape(_BLOCKS_A_SIDE**2, -1).mean(1))
    return float(spread[len(spread) // 3] * np.sqrt(np.pi / 8))


def _has_dead_pixels(sample: Image) -> bool:
    """Are there black specks in nearly every bright block, or white ones in every dark one?"""
    green = cv2.extractChannel(sample, 1)
    median = cv2.transpose(cv2.medianBlur(cv2.transpose(green), 3))  # long rows are far faster
    pixels, medians = (a.reshape(_BLOCKS_A_SIDE**2, -1) for a in (green, median))
    residue = cv2.absdiff(pixels, medians)
    if np.count_nonzero(residue > _DEAD_CONTRAST) < _DEAD_SHARE / 4 * residue.size:
        return False
    # Noise disturbs every pixel a little; a dead one stands far out from a calm block.
    limits = np.maximum(6 * np.median(residue, axis=1, keepdims=True), _DEAD_CONTRAST)
    for values, around in ((pixels, medians), (255 - pixels, 255 - medians)):
        specks = (residue > limits) & (values < around // 2)
        shares = np.sort(specks.mean(1)[np.median(around, axis=1) > 1.5 * _DEAD_CONTRAST])
        if len(shares) >= 4 and shares[len(shares) // 5] > _DEAD_SHARE:
            return True
    return False


def _without_dead_pixels(image: Image) -> Image:
    median = cv2.medianBlur(image, 3)
    suspect = (cv2.absdiff(image, median) > _DEAD_CONTRAST // 2) | (image == 0) | (image == 255)
    patched = np.where(suspect, median, image)
    # Compression smears dead pixels over their neighbours; then all need the median.
    return patched if _noise(_sample(patched)) < _SMEARED else cv2.medianBlur(patched, 3)


def _without_noise(image: Image, noise: float, gently: bool) -> Image:
    """Smooth colour a lot and brightness a little: a face's detail is in its brightness."""
    strength = float(np.sqrt(noise / 24))
    planes = cv2.cvtColor(image, cv2.COLOR_RGB2YCrCb)
    brightness = planes[..., 0]
    if not gently:
        brightness = cv2.GaussianBlur(brightness, (0, 0), 0.9 * strength)
        brightness = cv2.bilateralFilter(brightness, 7, noise, 2 * strength)
    planes = cv2.GaussianBlur(planes, (0, 0), (1.5 if gently else 4) * strength)
    planes[..., 0] = brightness
    return cv2.cvtColor(planes, cv2.COLOR_YCrCb2RGB)
