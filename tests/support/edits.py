"""What users do to their files."""

import cv2
import numpy as np
from PIL import Image, ImageOps

from tests.support.drawn import photo
from tests.support.tags import area


def middle(name):
    return area(name, 0.5, 0.5, 0.6, 0.6)


def move_everything(album):
    (album.folder / "moved").mkdir()
    for file in list(album.folder.glob("*.*")):
        file.rename(album.folder / "moved" / file.name)
    album.scan()


def edit(path, change, to=None):
    with Image.open(path) as image:
        changed = change(image)
    path.unlink()
    changed.save(to or path, quality=95)


def edited_copy(path, change, name):
    with Image.open(path) as image:
        change(image).save(path.with_name(name), quality=95)
    return path.with_name(name)


def cropped(left, top, right, bottom):
    """An edit that keeps this part of a picture, given in fractions."""

    def crop(image):
        width, height = image.size
        return image.crop((left * width, top * height, right * width, bottom * height))

    return crop


EDITS = {
    "grey": lambda image: image.convert("L"),
    "halved": lambda image: image.reduce(2),
    "cropped": cropped(0.06, 0, 1, 0.94),
    "turned": lambda image: image.rotate(90, expand=True),
    "mirrored": ImageOps.mirror,
    "brightened": lambda image: image.point(lambda level: 255 * (level / 255) ** 0.7),
}


def snapshot(*people, shot=0, side=160):
    """People in front of a blotchy wall that no other shot has, as a 640 x 400 array."""
    blotches = np.random.default_rng(shot).integers(40, 220, (5, 8, 3), np.uint8)
    wall = cv2.resize(blotches, (640, 400), interpolation=cv2.INTER_CUBIC)
    for place, person in enumerate(people):
        left = 70 + place * (side + 10)
        head = cv2.resize(photo(person, shot=shot), (side, side), interpolation=cv2.INTER_AREA)
        wall[110 : 110 + side, left : left + side] = head
    return wall
