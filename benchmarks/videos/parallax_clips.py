"""Drawn clips with true parallax and known masks: a hand-held camera among rocks and trees.

Everything in a scene is a flat, painted card in three dimensions, seen through a pinhole camera.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

WIDTH, HEIGHT = 512, 288
FRAMES = 36
# For each kind: the subjects' height as a share of the frame's, their speed in pixels a frame, and
# their number. The camera follows a lone subject, and lets several pass through its view.
KINDS = {
    "slow": ((0.3, 0.65), (0.5, 1.6), 1),
    "thin": ((0.35, 0.6), (1.5, 4.0), 1),
    "small": ((0.1, 0.2), (0.8, 3.0), 1),
    "herd": ((0.12, 0.4), (0.6, 7.0), 3),
    "still": ((0.3, 0.5), (0.5, 1.6), 0),
}
_DISTANCE = 10.0  # of the subject
_SPRITE = 160  # pixels along each side of a card's picture
_PALETTES = [(140, 130, 115), (105, 125, 80), (160, 140, 105), (120, 120, 125)]


@dataclass(frozen=True, eq=False)
class _Card:
    picture: Any  # RGBA
    corners: Any  # (4, 3): top left, top right, bottom right, bottom left; y points down


def clip(kind: str, seed: int, count: int = FRAMES) -> tuple[Any, Any]:
    """RGB frames, and the mask of what can be seen of the subjects in each.

    With an odd `seed`, a camera that follows its subject and that subject are three times as quick.
    """
    random = np.random.default_rng([seed, list(KINDS).index(kind)])
    focal = WIDTH * random.uniform(0.9, 1.8)
    pixel = _DISTANCE / focal
    shares, speeds, number = KINDS[kind]
    tempo = 3 if seed % 2 and number < 2 else 1
    colour = np.array(_PALETTES[random.integers(len(_PALETTES))]) + random.normal(0, 8, 3)
    scenery = list(_scenery(random, colour, HEIGHT * pixel))
    subjects = [
        _Subject(
            random,
            _cyclist if kind == "thin" else _animal,
            colour,
            size=random.uniform(*shares) * HEIGHT * pixel,
            speed=np.exp(random.uniform(*np.log(speeds))) * tempo * pixel,
            middle=(number > 1) * random.uniform(-1, 1, 3) * (0.45 * WIDTH * pixel, 0, 2),
            count=count,
        )
        for _ in range(max(number, 1))
    ]
    aims, unrest = subjects[0].feet - (0, subjects[0].size / 2, 0), tempo
    if number > 1:
        aims, unrest = np.tile((0, -0.3, _DISTANCE), (count, 1)), seed % 2 / 2
    noise, quality = random.uniform(0.5, 2.5), int(random.integers(75, 95))
    frames, masks = [], []
    for moment, camera in enumerate(_cameras(random, aims, unrest, focal)):
        frame, mask = _seen(camera, scenery, [each.card(moment) for each in subjects[:number]])
        frame = frame + noise * random.standard_normal((HEIGHT, WIDTH, 1), np.float32)
        stored = cv2.imencode(".jpg", _bytes(frame), [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
        frames.append(cv2.imdecode(stored, cv2.IMREAD_COLOR))
        masks.append(mask)
    return np.array(frames), np.array(masks)


class _Subject:
    """Walks at an uneven pace, mostly across the view. Half have the colour of the rocks."""

    def __init__(
        self, random: Any, draw: Any, rock: Any, size: float, speed: float, middle: Any, count: int
    ) -> None:
        heading = random.choice([0, np.pi]) + random.normal(0, 0.4)
        way = speed * np.cumsum(np.exp(_sway(random, count, 8, 0.3)[:, 0]))
        direction = np.array([np.cos(heading), 0, np.sin(heading)])
        self.feet = np.outer(way - way.mean(), direction) + middle + (0, 0, _DISTANCE)
        self.size, self._draw, self._phases = size, draw, 12 * way / size
        self._facing = 1 if direction[0] > 0 else -1
        self._coat = _paint(
            random, (_SPRITE, _SPRITE), rock + random.normal(0, random.choice([6, 35]), 3)
        )

    def card(self, moment: int) -> _Card:
        picture = np.dstack([self._coat, self._draw(self._phases[moment])])[:, :: self._facing]
        return _standing(picture.copy(), self.feet[moment], 1.3 * self.size, self.size, 0)


def _bytes(values: Any) -> Any:
    return values.clip(0, 255).astype(np.uint8)


def _sway(random: Any, count: int, frames: float, deviation: float) -> Any:
    """Three smooth random paths that change over about so many `frames`."""
    paths = gaussian_filter1d(random.normal(size=(count + 200, 3)), frames, axis=0)
    return (deviation * paths / paths.std())[100:-100]


def _cameras(random: Any, aims: Any, unrest: float, focal: float) -> Iterator[Any]:
    """3 x 4 matrices. The camera walks with the subject or elsewhere, and turns after it."""
    count, pixel = len(aims), _DISTANCE / focal
    time = np.arange(count)[:, None] - count / 2
    walk = random.choice([0.3, 1, 2.5]) * pixel * random.normal(size=3) * (1, 0.15, 2)
    places = unrest * (time * walk + _sway(random, count, 4, random.uniform(1, 7) * pixel))
    places += random.choice([0, 1]) * (aims - aims.mean(axis=0)) - (0, random.uniform(1.5, 5), 0)
    towards = aims.mean(axis=0) + random.uniform(0.5, 1) * (aims - aims.mean(axis=0)) - places
    turns = np.column_stack(
        [
            np.arctan2(towards[:, 0], towards[:, 2]),
            -np.arctan2(towards[:, 1], np.hypot(towards[:, 0], towards[:, 2])),
            np.zeros(count),
        ]
    )
    turns += random.normal(0, (45, 20, 5)) / focal
    shake = _sway(random, count, 10, 10) + _sway(random, count, 2, random.uniform(0, 3))
    turns += np.sqrt(unrest) * shake / focal
    lens = np.array([(focal, 0, WIDTH / 2), (0, focal, HEIGHT / 2), (0, 0, 1)])
    for place, turn in zip(places, Rotation.from_euler("YXZ", turns).as_matrix(), strict=True):
        yield lens @ turn.T @ np.column_stack([np.eye(3), -place])


def _paint(random: Any, shape: tuple[int, int], colour: Any) -> Any:
    """Blotches of every size, with some places far smoother than others."""

    def blotches(side: int, depth: int = 1) -> Any:
        coarse = random.standard_normal((shape[0] // side + 2, shape[1] // side + 2, depth))
        fine = cv2.resize(np.float32(coarse), shape[::-1], interpolation=cv2.INTER_CUBIC)
        return fine.reshape(*shape, depth)

    detail = sum(blotches(side) * side**0.25 for side in (3, 6, 12, 24))
    contrast = random.uniform(0.015, 0.06) * np.exp(0.5 * blotches(60))
    light = np.exp(contrast * detail + 0.12 * blotches(50) + random.normal(0, 0.15))
    return _bytes(light * np.float32(colour) + 5 * blotches(30, 3))


def _standing(picture: Any, foot: Any, width: float, height: float, lean: float) -> _Card:
    top = (0, -height, lean * height)
    left, right = foot - (width / 2, 0, 0), foot + np.array((width / 2, 0, 0))
    return _Card(picture, np.array([left + top, right + top, right, left]))


def _scenery(random: Any, colour: Any, view: float) -> Iterator[_Card]:
    """A far slope, the ground, rocks and trunks. `view` is the frame's height at the subject."""
    far = _DISTANCE * random.uniform(1.6, 3)
    slope, ground = (_paint(random, (640, 1280), colour + random.normal(0, 8, 3)) for _ in "ab")
    slope, ground = (cv2.cvtColor(picture, cv2.COLOR_RGB2RGBA) for picture in (slope, ground))
    yield _standing(slope, np.array((0, 0.1, far)), 2.4 * far, 0.9 * far, 0.3)
    corners = (-1.2 * far, 0, far), (1.2 * far, 0, far), (7, 0, 3), (-7, 0, 3)
    yield _Card(ground, np.array(corners))
    for _ in range(random.integers(15, 45)):
        depth = random.uniform(0.55 * _DISTANCE, min(far, 2 * _DISTANCE))
        foot = np.array((random.uniform(-1.3, 1.3) * view * depth / _DISTANCE, 0, depth))
        picture = _paint(random, (_SPRITE, _SPRITE), colour + random.normal(0, 7, 3))
        angles = np.linspace(0, np.pi, 9)
        reach = random.uniform(0.7, 1, 9)
        outline = np.column_stack([0.5 + 0.5 * reach * np.cos(angles), 1 - reach * np.sin(angles)])
        shape = np.zeros((_SPRITE, _SPRITE), np.uint8)
        cv2.fillPoly(shape, [np.int32(_SPRITE * outline)], (255,), cv2.LINE_AA)
        height = view * random.uniform(0.06, 0.2 if depth < _DISTANCE else 0.5)
        if random.random() < 0.08:
            yield _standing(np.dstack([picture, shape]), foot, 0.1 * view, 2 * view, 0)
        else:
            width, lean = height * random.uniform(1.2, 2.5), random.uniform(0, 0.8)
            yield _standing(np.dstack([picture, shape]), foot, width, height, lean)


def _stroke(shape: Any, points: Any, thickness: float) -> None:
    line = np.int32(16 * _SPRITE * np.array(points))
    cv2.polylines(shape, [line], False, (255,), round(thickness * _SPRITE), cv2.LINE_AA, 4)


def _animal(phase: float) -> Any:
    shape = np.zeros((_SPRITE, _SPRITE), np.uint8)
    nod = 0.04 * np.sin(phase / 2)
    _stroke(shape, [(0.25, 0.42), (0.6, 0.42)], 0.36)
    _stroke(shape, [(0.65, 0.38), (0.8, 0.16 + nod), (0.9, 0.22 + nod)], 0.14)
    for hip, lag in (0.17, 0), (0.24, np.pi), (0.6, np.pi / 2), (0.67, -np.pi / 2):
        swing = 0.09 * np.sin(phase + lag)
        _stroke(shape, [(hip, 0.5), (hip + 0.7 * swing, 0.76), (hip + swing, 0.97)], 0.06)
    return shape


def _cyclist(phase: float) -> Any:
    shape = np.zeros((_SPRITE, _SPRITE), np.uint8)
    angles = np.linspace(0, 2 * np.pi, 24)
    for hub in 0.25, 0.75:
        rim = np.column_stack([hub + 0.15 * np.cos(angles), 0.78 + 0.2 * np.sin(angles)])
        _stroke(shape, rim, 0.025)
    _stroke(shape, [(0.25, 0.78), (0.4, 0.5), (0.68, 0.48), (0.75, 0.78)], 0.025)
    _stroke(shape, [(0.41, 0.42), (0.52, 0.22)], 0.11)
    _stroke(shape, [(0.57, 0.08), (0.57, 0.11)], 0.08)
    _stroke(shape, [(0.53, 0.22), (0.68, 0.46)], 0.035)
    for turn in phase / 2, phase / 2 + np.pi:
        pedal = 0.48 + 0.06 * np.cos(turn), 0.78 + 0.08 * np.sin(turn)
        _stroke(shape, [(0.41, 0.44), (pedal[0] + 0.07, pedal[1] - 0.22), pedal], 0.05)
    return shape


def _seen(camera: Any, scenery: list[_Card], subjects: list[_Card]) -> tuple[Any, Any]:
    """Paint the cards from the farthest to the nearest."""
    frame = np.full((HEIGHT, WIDTH, 3), (190, 205, 225), np.uint8)
    mask = np.zeros((HEIGHT, WIDTH), np.float32)
    standing = [*scenery[2:], *subjects]
    for card in *scenery[:2], *sorted(standing, key=lambda card: -card.corners[3, 2]):
        seen = np.column_stack([card.corners, np.ones(4)]) @ camera.T
        corners = np.float32(seen[:, :2] / seen[:, 2:])
        left, top = np.floor(corners.min(axis=0)).clip(0, (WIDTH, HEIGHT)).astype(int)
        right, bottom = np.ceil(corners.max(axis=0)).clip(0, (WIDTH, HEIGHT)).astype(int)
        if seen[:, 2].min() < 0.1:  # it reaches behind the camera
            left, top, right, bottom = 0, 0, WIDTH * (card is scenery[1]), HEIGHT
        if left == right or top == bottom:
            continue
        height, width = card.picture.shape[:2]
        whole = np.float32([(0, 0), (width, 0), (width, height), (0, height)])
        warp = cv2.getPerspectiveTransform(whole, np.float32(corners - (left, top)))
        size, window = (right - left, bottom - top), np.s_[top:bottom, left:right]
        colour = cv2.warpPerspective(card.picture, warp, size, borderMode=cv2.BORDER_REPLICATE)
        cover = cv2.warpPerspective(card.picture[..., 3], warp, size) / np.float32(255)
        colour = cv2.cvtColor(colour, cv2.COLOR_RGBA2RGB)
        frame[window] = cv2.blendLinear(colour, frame[window], cover, 1 - cover)
        mask[window] += cover * ((card in subjects) - mask[window])
    return frame, mask > 0.5


def with_parallax(frames: Any, masks: Any, seed: int, strength: float) -> tuple[Any, Any]:
    """A real clip in grey, bent as if its camera also walked past rough ground, and shaken."""
    random = np.random.default_rng(seed)
    count, height, width = masks.shape
    y, x = np.indices((height, width))
    bumps = cv2.GaussianBlur(random.normal(size=(height, width)), (0, 0), width / 24)
    nearness = 1.2 * (y / height - 0.5) + 0.2 * bumps / bumps.std()
    walk = np.outer(np.arange(count) - count / 2, (0.4, 0.1)) + _sway(random, count, 2, 0.75)[:, :2]
    shake, unit = _sway(random, count, 1, 2.5), width / 420
    greys, moved = [], []
    for frame, mask, step, jolt in zip(frames, masks, strength * walk, shake, strict=True):
        places = [
            np.float32(0.05 * side + 0.9 * axis + unit * (nearness * step[k] + jolt[k]))
            for k, (axis, side) in enumerate([(x, width), (y, height)])
        ]
        grey = cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)
        greys.append(cv2.remap(grey, *places, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT))
        moved.append(cv2.remap(np.uint8(mask), *places, cv2.INTER_NEAREST) > 0)
    return np.array(greys), np.array(moved)
