"""What `blur` leaves to be seen, in marked photos, with people excepted, and in video."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np

import mien
from benchmarks.report import Table
from benchmarks.suites.methods.tracker import CLIPS
from mien import blur
from mien.media.images import iou
from mien.media.photo.reader import as_photo
from mien.media.video.reader import open_video
from mien.models.base import Detection
from mien.models.loading import load_model
from mien.models.pipeline.finder import embed_faces

PEOPLE = 60
_COVERED = 0.8  # of a marked box
_DETAIL_KEPT = 0.5


def is_uncovered(original: Any, copy: Any, box: Any) -> bool:
    """Whether the middle of a box in a grey copy still has the original's detail."""
    x, y, width, height = box
    rows = slice(max(0, round(y + 0.15 * height)), round(y + 0.85 * height))
    columns = slice(max(0, round(x + 0.15 * width)), round(x + 0.85 * width))
    small = [
        cv2.resize(i[rows, columns], (20, 20), interpolation=cv2.INTER_AREA)
        for i in (original, copy)
    ]
    before, after = (one - cv2.blur(one, (5, 5)) for one in np.float32(small))
    return float((before * after).sum()) > _DETAIL_KEPT * float((before**2).sum())


def _wider(data: Path, folder: Path) -> Table:
    marked = json.loads((data / "wider/boxes.json").read_text())
    lossless = folder / "wider"
    lossless.mkdir()
    for name in marked:  # with no black of their own, so that every black pixel is a cover
        cv2.imwrite(str(lossless / f"{name}.png"), cv2.imread(str(data / "wider" / name)).clip(1))
    faces, hidden = [], []
    for copy in blur(lossless, folder / "boxes", style="box"):
        black = ~as_photo(copy.out).pixels().any(axis=2)
        found = [face.box for face in mien.detect(copy.path, embed=False)]
        hidden.append(black.mean())
        faces += [
            (max(w, h), black[y : y + h, x : x + w].mean() >= _COVERED,
             any(iou(box, (x, y, w, h)) > 0.3 for box in found))
            for x, y, w, h in marked[copy.path.stem] if w and h
        ]  # fmt: skip
    sides, covered, scanned = np.array(faces).T
    rows = [
        [name, chosen.sum(), f"{covered[chosen].mean():.1%}", f"{scanned[chosen].mean():.1%}", area]
        for name, chosen, area in (
            ("24 pixels or more", sides >= 24, f"{np.mean(hidden):.1%}"),
            ("Smaller", sides < 24, ""),
        )
    ]
    headings = ["Marked faces", "Count", "Covered", "Found by a scan", "Share of a photo hidden"]
    return Table("blur-wider", headings, rows)


def _central(photo: Path) -> Any:
    faces = mien.detect(photo)
    return max(faces, key=lambda face: iou(face.box, (75, 65, 100, 120)), default=None)


def _people(data: Path, folder: Path) -> Iterator[Table]:
    """Half of the people are enrolled from one photo; two others of each person are blurred."""
    folders = [one for one in sorted((data / "lfw").iterdir()) if len(list(one.iterdir())) >= 3]
    everyone = [sorted(one.iterdir()) for one in folders[:: len(folders) // (2 * PEOPLE)]][
        : 2 * PEOPLE
    ]
    chosen = {photos[0].parent.name: photos[0] for photos in everyone[::2]}
    photos = {
        photo: face for photos in everyone for photo in photos[1:3] if (face := _central(photo))
    }
    rows = []
    with mien.Library(folder / "people.mien") as library:
        library.enroll(chosen)
        names = [person.name for person in library.people() if person.name]
        for option, flag, who, files in (
            ("keep", "--except", names, list(photos)),
            ("only", "--only", names, list(photos)),
            ("only", "--only", names[:3], list(photos)[::3]),
        ):
            copies = library.blur(files, folder / f"{option}{len(who)}", **{option: who})
            cells = []
            for is_chosen in True, False:
                own = [copy for copy in copies if (copy.path.parent.name in who) == is_chosen]
                seen = sum(_is_recognised(photos[copy.path], copy.out) for copy in own)
                cells.append(f"{seen} of {len(own)}")
            rows.append([f"`{flag}`, {len(who)} people", *cells])
    yield Table("blur-people", ["Option", "Photos of them recognised", "Of the others"], rows)
    yield _styles(list(photos)[:: len(photos) // 40][:40], folder)


def _is_recognised(face: mien.Face, copy: Any) -> bool:
    return any(
        mien.compare(face, other) for other in mien.detect(copy) if iou(face.box, other.box) > 0.2
    )


def _styles(photos: list[Path], folder: Path) -> Table:
    """The attacker is told where the eyes, nose and mouth were, and has the very original."""
    model, rows = load_model("sface"), []
    for width in 30, 100, 300:
        scale, row = width / 100, [f"{width} pixels"]
        images = [
            cv2.resize(as_photo(p).pixels(), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            for p in photos
        ]
        places = [_central(photo) for photo in photos]
        places = [Detection(np.multiply(f.box, scale), f.landmarks * scale, 1) for f in places]
        known = [
            embed_faces(model, *pair)[0] for pair in zip(images, ([p] for p in places), strict=True)
        ]
        for style in "blur", "mosaic":
            same = 0
            for image, place, face in zip(images, places, known, strict=True):
                (copy,) = blur(image, folder / "style.bmp", style=style, force=True)
                (hidden,) = embed_faces(model, as_photo(copy.out).pixels(), [place])
                same += mien.compare(face, hidden).same
            row.append(str(same))
        rows.append(row)
    return Table(
        "blur-styles",
        [f"Width of {len(photos)} faces", "Verified after `blur`", "After `mosaic`"],
        rows,
    )


def _videos(data: Path, folder: Path) -> Table:
    rows = []
    for clip in CLIPS:
        source = data / "tracking" / clip / "video.mp4"
        boxes = np.loadtxt(source.with_name("boxes.csv"), delimiter=",", skiprows=1)[:, 1:]
        (copy,) = blur(source, folder / f"{clip}.mp4")
        pairs = list(zip(open_video(source).frames(), open_video(copy.out).frames(), strict=True))
        subject = [face for before, _ in pairs[::25] for face in mien.detect(before.rgb())[:1]]
        uncovered = [
            is_uncovered(a.grey(), b.grey(), box) for (a, b), box in zip(pairs, boxes, strict=True)
        ]
        recognised = [any(mien.match(mien.detect(after.rgb()), subject)) for _, after in pairs]
        rows.append([clip, len(pairs), sum(uncovered), sum(recognised)])
    return Table("blur-video", ["Video", "Frames", "Face uncovered", "Subject recognised"], rows)


def run(data: Path) -> Iterator[Table]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        yield _wider(data, folder)
        yield from _people(data, folder)
        yield _videos(data, folder)
