"""The sizes at which frames are worked on. Imports no decoder, since live frames need none."""

import math

from mien.media.orientation import Size


def fitted_size(size: Size, pixels: float) -> Size:
    """`size`, shrunk where it has more than so many pixels."""
    scale = min(1.0, math.sqrt(pixels / (size[0] * size[1])))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))
