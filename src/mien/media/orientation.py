"""The eight EXIF orientations: sizes, boxes and pixels, from stored to upright and back."""

from typing import TypeAlias

import cv2

from mien.media.images import Box, Image

Size: TypeAlias = tuple[int, int]  # width, height

# To stand a stored image upright: (swap the axes, then mirror x, then mirror y).
STEPS = {
    1: (False, False, False),
    2: (False, True, False),
    3: (False, True, True),
    4: (False, False, True),
    5: (True, False, False),
    6: (True, True, False),
    7: (True, True, True),
    8: (True, False, True),
}
_ROTATIONS = {6: cv2.ROTATE_90_CLOCKWISE, 8: cv2.ROTATE_90_COUNTERCLOCKWISE}  # one pass, not two
_FLIP_CODES = {(True, False): 1, (False, True): 0, (True, True): -1}


def inverse(orientation: int) -> int:
    """The orientation that undoes this one."""
    return {6: 8, 8: 6}.get(orientation, orientation)


def compose(first: int, second: int) -> int:
    """The one orientation that does what two do in turn."""
    swap, mirror_x, mirror_y = STEPS[first]
    then_swap, then_x, then_y = STEPS[second]
    if then_swap:
        mirror_x, mirror_y = mirror_y, mirror_x
    steps = (swap != then_swap, mirror_x != then_x, mirror_y != then_y)
    return next(orientation for orientation in STEPS if STEPS[orientation] == steps)


def turned_size(size: Size, orientation: int) -> Size:
    """The upright size of a stored one, or the other way round."""
    return (size[1], size[0]) if STEPS[orientation][0] else size


def upright_box(box: Box, stored_size: Size, orientation: int) -> Box:
    """Where a box of the stored image lies in the upright one; size (1, 1) suits fractions."""
    swap, mirror_x, mirror_y = STEPS[orientation]
    x, y, w, h = (box[1], box[0], box[3], box[2]) if swap else box
    width, height = turned_size(stored_size, orientation)
    return (width - x - w if mirror_x else x, height - y - h if mirror_y else y, w, h)


def stored_box(box: Box, upright_size: Size, orientation: int) -> Box:
    """Where a box of the upright image lies in the stored one."""
    return upright_box(box, upright_size, inverse(orientation))


def upright_pixels(pixels: Image, orientation: int) -> Image:
    """Stand stored pixels upright; orientation 1 returns the same array."""
    if orientation in _ROTATIONS:
        return cv2.rotate(pixels, _ROTATIONS[orientation])
    swap, mirror_x, mirror_y = STEPS[orientation]
    turned = cv2.transpose(pixels) if swap else pixels
    if not (mirror_x or mirror_y):
        return turned
    return cv2.flip(turned, _FLIP_CODES[mirror_x, mirror_y])


def stored_pixels(pixels: Image, orientation: int) -> Image:
    """Lay upright pixels down as a file with this orientation stores them."""
    return upright_pixels(pixels, inverse(orientation))
