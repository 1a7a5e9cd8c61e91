"""Searches at a million faces, and delivering their results beside `cp`."""

import os
import shutil
import statistics
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import mien
from benchmarks import timing
from benchmarks.large_photos import pasted_lfw
from benchmarks.report import Table
from mien.library.db.opening import open_store
from mien.library.db.store import Store

_FACES, _PHOTOS, _PEOPLE = 10**6, 500_000, 200_000
_YEARS, _UNDATED_EVERY, _A_FOLDER = 20, 10, 250
_NEAR_MISSES = 200  # unnamed people, for each of the three largest
_COPIED, _FILE_SIZE = 500, 4 * 10**6
_CONVERTED = 40

SEARCHES = {
    "The largest person": ["Anna"],
    "A person with few photos": ["Zoe"],
    "Two people in one year, without a third": [
        "Anna", "Ben", "--without", "Dad", "--from", "2015", "--to", "2015"
    ],
    "Any of the two largest": ["--any", "Anna", "--any", "Ben"],
    "The largest, alone": ["Anna", "--only"],
    "The largest, in one year's folder": ["Anna", "--in", "/archive/2015"],
    "Near misses of the largest": ["Anna", "--maybe"],
    "One month, whoever is in it": ["--from", "2015-06", "--to", "2015-06"],
    "One year, whoever is in it": ["--from", "2015", "--to", "2015"],
    "One year's folder, without the largest": ["--in", "/archive/2015", "--without", "Anna"],
    "The whole archive, by date": ["--from", "2005"],
}  # fmt: skip


def run(data: Path) -> Iterator[Table]:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        fill_archive(scratch / "archive.mien")
        yield _searches(scratch / "archive.mien")
        yield _deliveries(data, scratch)


def fill_archive(path: Path) -> None:
    """Two faces a photo, of people whose sizes follow Zipf's law. The files do not exist."""
    random = np.random.default_rng(0)
    weights = np.arange(1, _PEOPLE + 1) ** -0.85
    people = 1 + random.choice(_PEOPLE, _FACES, p=weights / weights.sum())
    pictures = np.sort(random.integers(1, _PHOTOS + 1, _FACES))
    sides = random.integers(80, 900, _FACES)
    store = open_store(path)
    with store.writing():
        _add_files(store, [_archived(number) for number in range(1, _PHOTOS + 1)])
        store.run_many(
            """INSERT INTO faces (picture, person, x, y, w, h, quality, settled)
            VALUES (?1, ?2, 0, 0, ?3, ?3, 0.8, 1)""",
            zip(pictures.tolist(), people.tolist(), sides.tolist(), strict=True),
        )
        store.run_many(
            "INSERT INTO people (person, name, key) VALUES (?1, ?2, lower(?2))",
            [(1, "Anna"), (2, "Ben"), (3, "Dad"), (5000, "Zoe")],
        )
        store.run("INSERT INTO recount (person) SELECT DISTINCT person FROM faces")
        strangers = np.flatnonzero(people > 10_000) + 1
        for person in 1, 2, 3:
            own = int(np.argmax(people == person)) + 1
            store.run_many(
                """INSERT INTO candidate_pairs (face, other, likelihood, score)
                VALUES (?, ?, 0.5, 0.3)""",
                [(own, int(other)) for other in random.choice(strangers, _NEAR_MISSES, False)],
            )
    store.close()


def _archived(number: int) -> tuple[object, ...]:
    year, day = divmod((number - 1) * _YEARS * 336 // _PHOTOS, 336)
    date = f"{2005 + year}-{1 + day // 28:02}-{1 + day % 28:02}T12:00:00"
    path = f"/archive/{2005 + year}/event {number // _A_FOLDER:04}/IMG_{number:06}.jpg"
    if number // _A_FOLDER % _UNDATED_EVERY == 0:
        path, date = f"/archive/unsorted/IMG_{number:06}.jpg", "2024-12-24T18:00:00"
    return number, os.fsencode(path), number, 0, date, "file" if "unsorted" in path else "metadata"


def _add_files(store: Store, rows: list[tuple[object, ...]]) -> None:
    """Each row has a picture's id, its file's path, size and time, and its date and source."""
    store.run_many(
        """INSERT INTO pictures (id, hash, kind, width, height, model)
        VALUES (?1, CAST(?1 AS BLOB), 'photo', 4000, 3000, 'sface')""",
        (row[:1] for row in rows),
    )
    store.run_many(
        """INSERT INTO files (picture, path, size, mtime_ns, date, date_source, digest, sidecars,
            orientation) VALUES (?, ?, ?, ?, ?, ?, x'', '', 1)""",
        rows,
    )


def _searches(library: Path) -> Table:
    rows = []
    for label, words in SEARCHES.items():
        runs = [timing.mien("find", *words, library=library) for _ in range(3)]
        seconds = statistics.median(one.seconds for one in runs)
        rows.append((label, f"{len(runs[0].output.splitlines()):,}", f"{seconds:.2f} s"))
    return Table("finding", ("Search", "Files found", "Time"), rows)


def _deliveries(data: Path, scratch: Path) -> Table:
    """Copying does not look into the files, so most are random bytes of a photo's size."""
    library, photos, out = scratch / "files.mien", scratch / "photos", scratch / "out"
    _write_photos(library, photos)
    find = partial(timing.mien, "find", library=library)
    everything, tenth = ("--in", photos), ("--in", photos / "0")
    size = f"{_COPIED} files, {_COPIED * _FILE_SIZE / 1e9:.0f} GB"
    jobs = {
        f"`cp -r`, {size}": lambda: timing.timed(["cp", "-r", photos, out]),
        "`--copy`, the same": lambda: find(*everything, "--copy", out),
        "`--zip`, the same": lambda: find(*everything, "--zip", out / "a.zip"),
        "`--zip`, a tenth of them": lambda: find(*tenth, "--zip", out / "a.zip"),
    }
    runs: dict[str, list[timing.Run]] = {label: [] for label in jobs}
    for _ in range(3):
        for label, job in jobs.items():
            shutil.rmtree(out, ignore_errors=True)
            os.sync()
            runs[label].append(job())
    find(*everything, "--copy", out)
    runs["`--copy` again, with nothing new"] = [find(*everything, "--copy", out)]
    real = pasted_lfw(data, scratch / "real", _CONVERTED)
    with mien.Library(library) as opened:
        opened.scan(real)
    for option in "--jpeg", "--max-size=1600":
        label = f"`{option}`, {_CONVERTED} photos of 12 MP"
        runs[label] = [find("--in", real, "--copy", scratch / option, option)]
    middles = {label: sorted(own)[len(own) // 2] for label, own in runs.items()}
    rows = [(label, f"{r.seconds:.2f} s", f"{r.megabytes:.0f} MB") for label, r in middles.items()]
    return Table("delivering", ("Job", "Time", "Memory"), rows)


def _write_photos(library: Path, folder: Path) -> None:
    content, rows = np.random.default_rng(0).bytes(_FILE_SIZE), []
    for number in range(1, _COPIED + 1):
        path = folder / str(number % 10) / f"IMG_{number}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        facts = os.fsencode(path), _FILE_SIZE, path.stat().st_mtime_ns, "2015-06-30", "metadata"
        rows.append((number, *facts))
    store = open_store(library)
    with store.writing():
        _add_files(store, rows)
    store.close()
