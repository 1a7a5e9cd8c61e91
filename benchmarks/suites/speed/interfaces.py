"""Every command and public call, on a small input and a large one."""

import json
import shutil
import statistics
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import mien
from benchmarks import timing
from benchmarks.large_photos import pasted_lfw
from benchmarks.report import Table
from benchmarks.synthetic import copy_large_library, fill_library

_FACES, _PEOPLE = 10**6, 200_000
_UNCHANGED = 100_000


def run(data: Path) -> Iterator[Table]:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        yield _alone(data, scratch)
        small, large = scratch / "small/a.mien", scratch / "large/a.mien"
        fill_library(small, _FACES // 1000, _PEOPLE // 1000)
        copy_large_library(large, _FACES, _PEOPLE)
        yield from _with_libraries(data, small, large)


def _with_libraries(data: Path, *libraries: Path) -> Iterator[Table]:
    headings = "1,000 faces", "1,000,000 faces"
    commands = [dict(_commands(data, library)) for library in libraries]
    rows = _rows([{label: run.seconds for label, run in runs.items()} for runs in commands])
    memory = [f"{run.megabytes:.0f} MB" for run in commands[-1].values()]
    yield Table(
        "commands",
        ("Command", *headings, "Its memory"),
        [[*row, used] for row, used in zip(rows, memory, strict=True)],
    )
    calls = [dict(_calls(library)) for library in libraries]
    yield Table("calls", ("Call", *headings), _rows(calls))


def _rows(columns: list[dict[str, float]]) -> list[list[str]]:
    return [[label, *(_written(column[label]) for column in columns)] for label in columns[0]]


def _written(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.1 else f"{seconds * 1000:.2g} ms"


def _commands(data: Path, library: Path) -> Iterator[tuple[str, timing.Run]]:
    """The synthetic library gains real photos, which the commands that open files work on."""
    folder = library.parent
    photos = pasted_lfw(data, folder / "photos", 100, seed=2)
    for person in sorted((data / "lfw").iterdir())[::50]:
        shutil.copytree(person, folder / "known" / person.name)
    known = next((folder / "known").glob("*/*.jpg"))
    run = partial(timing.mien, library=library)
    with mien.Library(library) as opened:
        first, second, third = (person.id for person in opened.people()[:3])
        faces = [face.id for face in opened.faces(person=first)[:30]]
    for label, *arguments in (
        ("`scan`, adding 100 photos of 12 MP", "scan", photos),
        ("`scan`, with nothing new", "scan"),
        ("`enroll`, 38 people", "enroll", folder / "known"),
        ("`export --xmp`, for those", "export", "--xmp"),
        ("`export --folders`, for those", "export", "--folders", folder / "links"),
        ("`export --portraits`, for those", "export", "--portraits", folder / "portraits"),
        ("`status`", "status"),
        ("`questions`", "questions"),
        ("`people`", "people"),
        ("`name`, the largest person", "name", first, "Ada"),
        ("`faces --person`, the same", "faces", "--person", "Ada"),
        ("`find`, the same", "find", "Ada"),
        ("`find`, a person with few photos", "find", known.parent.name),
        ("`find`, by a photo", "find", known),
        ("`identify`, one photo", "identify", known),
        ("`blur --except`, one photo", "blur", known, "-o", folder / "b.jpg", "--except", known),
        ("`assign`, 10 faces of the largest", "assign", *faces[:10], "--to", "Ada"),
        ("`reject`, 10 more", "reject", *faces[10:20]),
        ("`ignore`, 10 more", "ignore", *faces[20:]),
        ("`merge`, the two largest", "merge", first, second),
        ("`audit`", "audit"),
        ("`split`, those two", "split", "Ada"),
        ("`undo` that", "undo"),
        ("`redo` it", "redo"),
        ("`ignore --person`, the third largest", "ignore", "--person", third),
        ("`export --csv`, every face", "export", "--csv", folder / "faces.csv"),
        ("`backup`", "backup", folder / "copy.mien"),
        ("`restore`", "restore", folder / "copy.mien"),
        ("`drop`, 100 photos", "drop", photos),
        ("`forget`, the largest", "forget", "Ada", "--yes"),
    ):
        yield label, run(*arguments)


def _calls(path: Path) -> Iterator[tuple[str, float]]:
    """In a running program, where a call differs from its command or has none."""
    photo = next(path.parent.glob("known/*/*.jpg"))
    with mien.Library(path) as library:
        person = library.people()[0].id
        face = library.faces(person=person)[0].id
        calls: dict[str, Callable[[], object]] = {
            "`people()`": library.people,
            "`find(name)`": partial(library.find, photo.parent.name),
            "`find(photo)`": partial(library.find, photo),
            "`identify(photo)`": partial(library.identify, photo),
            "`questions()`": library.questions,
            "`overview()`": library.overview,
            "`people_page()`": library.people_page,
            "`doubtful_faces(largest)`": partial(library.doubtful_faces, person),
            "`single_faces()`": library.single_faces,
            "`pictures_of(largest)`": partial(library.pictures_of, [person]),
            "`assign(face, largest)`": partial(library.assign, face, person),
            "`mark(photo, box, largest)`": partial(library.mark, photo, (0, 0, 40, 40), person),
        }
        for label, call in calls.items():
            yield label, _median_seconds(call)


def _alone(data: Path, scratch: Path) -> Table:
    """What needs no large library. `motion`, `stabilize` and `adapt` have suites of their own."""
    small = sorted((data / "lfw").glob("*/*.jpg"))[:2]
    large = sorted(pasted_lfw(data, scratch / "large-photos", 3, seed=3).iterdir())[1:]
    faces = [mien.detect(photo)[0] for photo in small]
    rows = [
        ("`mien --help`", timing.mien("--help").seconds),
        ("`mien verify`, 12 MP photos", timing.mien("verify", large[0], large[0]).seconds),
        ("`mien evaluate`, ORL", timing.mien("evaluate", data / "aligned/orl_32x32.npz").seconds),
        (f"`mien scan` of {_UNCHANGED:,} unchanged files", _rescan(small[0], scratch)),
        ("`detect`, 250 x 250", _median_seconds(partial(mien.detect, small[0]))),
        ("`detect`, 12 MP", _median_seconds(partial(mien.detect, large[1]))),
        ("`verify`, 250 x 250", _median_seconds(partial(mien.verify, *small))),
        ("`verify`, 12 MP", _median_seconds(partial(mien.verify, *large))),
        ("`compare`", _median_seconds(partial(mien.compare, *faces))),
    ]
    return Table("alone", ("Command or call", "Time"), _rows([dict(rows)]))


def _rescan(photo: Path, scratch: Path) -> float:
    """Copies of one photo, so that the first scan only has to hash them."""
    library, root = scratch / "copies.mien", scratch / "copies"
    for number in range(_UNCHANGED):
        (root / f"{number // 200}").mkdir(parents=True, exist_ok=True)
        shutil.copyfile(photo, root / f"{number // 200}/IMG_{number}.jpg")
        if number == 0:
            timing.mien("scan", root, library=library)
    timing.mien("scan", library=library)
    again = timing.mien("scan", "--json", library=library)
    assert json.loads(again.output)["files"] == _UNCHANGED
    return again.seconds


def _median_seconds(call: Callable[[], object]) -> float:
    return statistics.median(timing.thrice(call))
