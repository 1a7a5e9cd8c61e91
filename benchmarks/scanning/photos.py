"""Folders of 12-megapixel photos with marked faces, cut from WIDER's and kept between runs."""

import io
import json
import shutil
from collections.abc import Callable, Iterator
from functools import cache
from itertools import count, islice
from pathlib import Path

import cv2
import numpy as np
import pillow_heif
from PIL import Image

from benchmarks.peers import HOME
from benchmarks.scanning.raw_files import write_dng
from mien.media.images import Box, overlap
from mien.media.orientation import stored_pixels

Marks = dict[str, list[Box]]  # by a file's stem

_SIZE = (4032, 3024)  # an iPhone's
_MOST_FACES = 8
_PORTRAIT_EVERY, _PORTRAIT = 4, 6  # stored lying, with this EXIF orientation
_GRAIN = 4  # grey levels; gives files of a phone's size, about 3 MB
_DISTINCT_HEICS = 16  # each takes seconds to encode


def jpegs(data: Path, number: int, *, grainy: bool = False) -> tuple[Path, Marks]:
    def write(folder: Path) -> Iterator[tuple[str, list[Box]]]:
        for index, (pixels, orientation, boxes) in enumerate(islice(_shots(data), number)):
            file = _saved(_with_grain(pixels) if grainy else pixels, orientation)
            (folder / f"{index:03}.jpg").write_bytes(file)
            yield f"{index:03}", boxes

    return _kept(f"jpeg-{number}{'-grainy' if grainy else ''}", write)


def heics(data: Path, number: int) -> tuple[Path, Marks]:
    """In tiles of 512 pixels, as iPhones write them. Copies differ in a box of padding."""

    def write(folder: Path) -> Iterator[tuple[str, list[Box]]]:
        for first, (pixels, orientation, boxes) in enumerate(islice(_shots(data), _DISTINCT_HEICS)):
            image = pillow_heif.from_pillow(Image.fromarray(_with_grain(pixels)))
            image.save(
                file := io.BytesIO(), quality=50, tile_size=512, exif=_exif(orientation),
                enc_params={"preset": "superfast"},
            )  # fmt: skip
            for index in range(first, number, _DISTINCT_HEICS):
                padding = b"\0\0\0\x0cfree" + index.to_bytes(4)
                (folder / f"{index:03}.heic").write_bytes(file.getvalue() + padding)
                yield f"{index:03}", boxes

    return _kept(f"heic-{number}", write)


def raws(of: Path, marks: Marks) -> tuple[Path, Marks]:
    """Each JPEG of a folder as the preview of a DNG, which has 24 MB of sensor data besides."""

    def write(folder: Path) -> Iterator[tuple[str, list[Box]]]:
        for stem, boxes in marks.items():
            with Image.open(jpeg := of / f"{stem}.jpg") as image:
                orientation = image.getexif()[274]
            write_dng(folder / f"{stem}.dng", jpeg.read_bytes(), _SIZE, orientation)
            yield stem, boxes

    return _kept(f"raw-{of.name}", write)


def _kept(
    name: str, write: Callable[[Path], Iterator[tuple[str, list[Box]]]]
) -> tuple[Path, Marks]:
    folder = HOME / "photos" / name
    if not (marks := folder.with_suffix(".json")).exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        marks.write_text(json.dumps(dict(write(folder))))
    return folder, json.loads(marks.read_text())


def _shots(data: Path) -> Iterator[tuple[np.ndarray, int, list[Box]]]:
    """Random frames from the photos, enlarged: stored pixels, orientation and upright boxes."""
    random = np.random.default_rng(0)
    marked = json.loads((data / "wider/boxes.json").read_text())
    photos = {name: cv2.imread(str(data / "wider" / name), cv2.IMREAD_COLOR_RGB) for name in marked}
    for index in count(1):
        orientation = 1 if index % _PORTRAIT_EVERY else _PORTRAIT
        size = np.array(_SIZE if orientation == 1 else _SIZE[::-1])
        boxes = None
        while boxes is None or len(boxes) > _MOST_FACES:
            name = random.choice(sorted(photos))
            whole = np.array(photos[name].shape[1::-1])
            frame = (size * min(whole / size) * random.uniform(0.5, 1)).astype(int)
            x, y = random.integers(whole - frame + 1)
            boxes = [
                box for box in marked[name] if overlap(box, (x, y, *frame)) > box[2] * box[3] / 2
            ]
        part = stored_pixels(photos[name][y : y + frame[1], x : x + frame[0]], orientation)
        placed = (np.reshape(boxes, (-1, 4)) - (x, y, 0, 0)) * np.tile(size / frame, 2)
        yield cv2.resize(part, _SIZE, interpolation=cv2.INTER_CUBIC), orientation, placed.tolist()


def _with_grain(pixels: np.ndarray) -> np.ndarray:
    return cv2.add(pixels, _grain(), dtype=cv2.CV_8U)


@cache
def _grain() -> np.ndarray:
    noise = np.random.default_rng(0).normal(0, _GRAIN, (_SIZE[1], _SIZE[0], 1))
    return noise.round().astype(np.int8).repeat(3, axis=2)


def _saved(pixels: np.ndarray, orientation: int) -> bytes:
    Image.fromarray(pixels).save(file := io.BytesIO(), "JPEG", quality=90, exif=_exif(orientation))
    return file.getvalue()


def _exif(orientation: int) -> bytes:
    exif = Image.Exif()
    exif[274] = orientation
    return exif.tobytes()
