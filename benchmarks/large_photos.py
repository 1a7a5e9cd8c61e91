"""12-megapixel JPEGs, made from LFW, for suites that must know who is in them."""

from pathlib import Path

import cv2
import numpy as np

_SIZE = (4000, 3000)
_QUALITY = [cv2.IMWRITE_JPEG_QUALITY, 90]


def pasted_lfw(data: Path, folder: Path, count: int, seed: int = 0) -> Path:
    """Snapshots: 0 to 3 LFW photos, 250 to 1,200 pixels wide, on a mottled and grainy canvas."""
    folder.mkdir(parents=True)
    random = np.random.default_rng(seed)
    sources = sorted((data / "lfw").glob("*/*.jpg"))
    grain = random.integers(0, 9, (_SIZE[1], _SIZE[0], 1), np.uint8).repeat(3, axis=2)
    for number in range(count):
        canvas = cv2.resize(random.integers(40, 220, (9, 12, 3), np.uint8), _SIZE)
        for column in range(number % 4):
            side = int(random.integers(250, 1200))
            x = column * _SIZE[0] // 3 + random.integers(_SIZE[0] // 3 - side)
            y = random.integers(_SIZE[1] - side)
            photo = cv2.imread(str(sources[random.integers(len(sources))]))
            canvas[y : y + side, x : x + side] = cv2.resize(
                photo, (side, side), interpolation=cv2.INTER_CUBIC
            )
        cv2.imwrite(str(folder / f"{number:04}.jpg"), cv2.add(canvas, grain), _QUALITY)
    return folder
