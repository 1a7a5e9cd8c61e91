"""Which edits of real photos a scan knows as one shot, and which bursts it tells apart."""

import random
import shutil
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

from PIL import Image, ImageEnhance, ImageFilter, ImageOps

from benchmarks.report import Table
from mien import Library
from mien.media.video.reader import open_video

_SEED = 2  # the thresholds were chosen on the photos of the seeds before
_PHOTOS = {"lfw/*/*.jpg": 16, "wider/*.jpg": 6, "ages/*.JPG": 8}
_GAPS = 1, 3, 10  # frames
_ONE_THREAD = ThreadPoolExecutor(1)


def _cropped(
    image: Image.Image, left: float, top: float, right: float, bottom: float
) -> Image.Image:
    width, height = image.size
    return image.crop((left * width, top * height, right * width, bottom * height))


def _retouched(image: Image.Image) -> Image.Image:
    brighter = image.point(lambda level: 255 * (level / 255) ** 0.7)
    return ImageEnhance.Contrast(brighter).enhance(1.3).filter(ImageFilter.SHARPEN)


def _straightened(image: Image.Image) -> Image.Image:
    return _cropped(image.rotate(3, Image.Resampling.BICUBIC), 0.05, 0.05, 0.95, 0.95)


_EDITS: dict[str, Callable[[Image.Image], Image.Image]] = {
    "Black and white": lambda image: image.convert("L"),
    "Halved": lambda image: image.reduce(2),
    "Turned": lambda image: image.rotate(90, expand=True),
    "Mirrored": ImageOps.mirror,
    "Brightened, with more contrast, and sharpened": _retouched,
    "Cropped by 6%": lambda image: _cropped(image, 0.06, 0, 1, 0.94),
    "Cropped to half its area": lambda image: _cropped(image, 0.2, 0.1, 0.88, 0.85),
    "Cropped to a quarter": lambda image: _cropped(image, 0.27, 0.22, 0.77, 0.75),
    "Straightened by 3 degrees, as `NAME-edited`": _straightened,
}


def run(data: Path) -> Iterator[Table]:
    choose = random.Random(_SEED).sample
    photos = [p for pattern, n in _PHOTOS.items() for p in choose(sorted(data.glob(pattern)), n)]
    with tempfile.TemporaryDirectory() as name:
        yield _edits(photos, Path(name))
        yield _bursts(data, Path(name))


def _edits(photos: list[Path], scratch: Path) -> Table:
    """Every face of the originals is ignored, or forgotten, so none may show in an edit."""
    (originals := scratch / "originals").mkdir()
    for number, photo in enumerate(photos):
        shutil.copy(photo, originals / f"shot{number}.jpg")
    with Library(scratch / "ignored.mien") as library:
        library.scan(originals, executor=_ONE_THREAD)
        library.backup(scratch / "forgotten.mien")
        library.ignore([face.id for face in library.faces()])
    with Library(scratch / "forgotten.mien") as library:
        library.forget(library.assign([face.id for face in library.faces()], "Everyone"))
    rows = []
    for label, change in _EDITS.items():
        folder = Path(tempfile.mkdtemp(dir=scratch))
        for number, photo in enumerate(photos):
            stem = f"shot{number}-edited" if change is _straightened else f"export{number}"
            with Image.open(photo) as image:
                change(image.convert("RGB")).save(folder / f"{stem}.jpg", quality=90)
        known = [_known(scratch / f"{kind}.mien", folder) for kind in ("ignored", "forgotten")]
        rows.append((label, *(f"{count} of {len(photos)}" for count in known)))
    return Table("shot-edits", ("Edit, saved as a copy", "Known", "Known after `forget`"), rows)


def _known(original: Path, folder: Path) -> int:
    """How many of the folder's photos a copy of this library ties to a shot that it has."""
    with Library(shutil.copy(original, folder / "copy.mien")) as library:
        library.scan(folder, executor=_ONE_THREAD)
        return library._store.value("SELECT count(*) - count(DISTINCT shot) FROM versions")


def _bursts(data: Path, scratch: Path) -> Table:
    """Two frames of a video stand for two shots of a burst."""
    folders = {(gap, dated): scratch / f"{gap}{dated}" for gap in _GAPS for dated in (False, True)}
    videos = sorted(data.glob("tracking/*/video.mp4"))
    moments = [(video, second) for video in videos for second in (2, 5, 8, 10)]
    for number, (video, second) in enumerate(moments):
        frames = [frame.rgb() for frame in islice(open_video(video).frames(second), _GAPS[-1] + 1)]
        for (gap, dated), folder in folders.items():
            folder.mkdir(exist_ok=True)
            tags = Image.Exif()
            tags[0x0112] = 1
            if dated:
                tags.get_ifd(0x8769)[0x9003] = f"2020:05:{number + 1:02} 10:00:00"
            for index in 0, gap:
                path = folder / f"IMG_{number:02}{index:02}.jpg"
                Image.fromarray(frames[index]).save(path, quality=90, exif=tags)
    Library(empty := scratch / "empty.mien").close()
    rows = [
        (
            gap,
            *(f"{_known(empty, folders[gap, dated])} of {len(moments)}" for dated in (True, False)),
        )
        for gap in _GAPS
    ]
    return Table("shot-bursts", ("Frames apart", "Taken for one, with dates", "Without"), rows)
