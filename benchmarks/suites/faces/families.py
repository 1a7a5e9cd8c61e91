"""Children, relatives, decades, profiles and covered faces, beside immich's way of grouping."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.faces import immich, measures, spoilt
from benchmarks.faces.answering import recall_by_answers
from benchmarks.faces.embedded import FaceSet, face_set
from benchmarks.faces.measures import HELD_OUT, PLAIN, grouped, grouping_scores, held_out
from benchmarks.report import Table
from mien.models.thresholds import SFACE_THRESHOLDS, Thresholds
from mien.people.audit import audit_labels
from mien.people.calibration import calibrate

_SETS = {"Families": "large_families", "Ages": "ages", "Profiles": "profiles"}
_AGE_BANDS = {"0 to 3": (0, 3), "4 to 8": (4, 8), "9 to 14": (9, 14), "15 and over": (15, 99)}
_DRAWS_OF_DATES = 5
_SCANNED = 2023.3
_COVERED_PEOPLE = 40


def run(data: Path) -> Iterator[Table]:
    yield from (table(data) for table in (_grouping, _by_age, _dates, _covered, _audit, _questions))


def _calibrated(album: FaceSet) -> Any:
    good = album[album.quality >= 0.5]
    return grouped(album, calibrate(good.vectors, good.photos) or Thresholds.from_json(None))


def _with_dates(faces: FaceSet, thresholds: Thresholds, spoil: Callable[..., Any]) -> Any:
    def scores(seed: int) -> tuple[float, ...]:
        dates = spoil(measures.drawn_dates(faces, seed), np.random.default_rng([seed, 1]))
        return grouping_scores(faces, partial(grouped, thresholds=thresholds, dates=dates))

    return np.mean([scores(seed) for seed in range(_DRAWS_OF_DATES)], axis=0)


def _cell(scores: Any) -> str:
    return f"{scores[2]:.3f} ({scores[0]:.3f})"


def _grouping(data: Path) -> Table:
    rows = []
    for label, name in _SETS.items():
        faces, theirs = face_set(data, name), face_set(data, name, immich.network())
        ours = [(held_out(data, faces), HELD_OUT), (faces, SFACE_THRESHOLDS)]
        cells = [grouping_scores(own, partial(grouped, thresholds=t)) for own, t in ours]
        peers = [grouping_scores(theirs, immich.grouped), grouping_scores(theirs, _calibrated)]
        rows.append((label, *map(_cell, cells + peers)))
        if name == "ages":
            cells = [_with_dates(own, t, lambda dates, _: dates) for own, t in ours]
            rows.append(("Ages, with dates", *map(_cell, cells + peers)))
    headings = "mien, held out", "mien, as shipped", "immich's rule", "mien with immich's network"
    return Table("family-grouping", ("F (precision)", *headings), rows)


def _by_age(data: Path) -> Table:
    plain = face_set(data, "ages").labelled
    fitted, rows = held_out(data, plain), []
    for label, (youngest, oldest) in (_AGE_BANDS | {"All up to 8": (0, 8)}).items():
        own = (plain.ages >= youngest) & (plain.ages <= oldest)
        half = len(set(plain.people[own])) // 2
        rates = [
            [*measures.verification_rates(faces, t), *measures.naming_rates(faces, t, half, 100)]
            for faces, t in ((fitted[own], HELD_OUT), (plain[own], PLAIN))
        ]
        rows.append((label, *(f"{new:.1%} ({old:.0%})" for new, old in zip(*rates, strict=True))))
    headings = "One person verifies", "Strangers verify", "Own photos named", "Strangers named"
    return Table("by-age", ("Age", *headings), rows)


def _dates(data: Path) -> Table:
    def some(share: float, wrong: Callable[..., Any]) -> Callable[..., Any]:
        return lambda dates, random: np.where(
            random.random(len(dates)) < share, wrong(random, len(dates)), dates
        )

    cases = {
        "None": some(1, lambda *_: np.nan),
        "All right": some(0, lambda *_: np.nan),
        "Half missing": some(0.5, lambda *_: np.nan),
        "All the day of a scan": some(1, lambda *_: _SCANNED),
        "Half the day of a scan": some(0.5, lambda *_: _SCANNED),
        "All one of two scans": some(1, lambda r, n: r.choice([_SCANNED - 11, _SCANNED], n)),
        "A tenth random": some(0.1, lambda r, n: r.uniform(1970, 2025, n)),
        "All random": some(1, lambda r, n: r.uniform(1970, 2025, n)),
    }
    faces = held_out(data, face_set(data, "ages"))
    rows = [(label, _cell(_with_dates(faces, HELD_OUT, case))) for label, case in cases.items()]
    return Table("wrong-dates", ("Dates", "F (precision)"), rows)


def _covered(data: Path) -> Table:
    cases = {"Sunglasses": spoilt.sunglasses, "Masks": spoilt.mask, "Small, blurred": spoilt.small}
    rows = []
    for label, spoil in cases.items():
        faces = held_out(data, spoilt.spoilt(data, spoil))
        library = np.unique(faces.people, return_inverse=True)[1] // _COVERED_PEOPLE
        mixed = count = 0
        for album in (faces[library == number] for number in range(library.max())):
            groups = grouped(album, HELD_OUT)
            mixed += sum(len(set(album.people[groups == one])) > 1 for one in set(groups) - {-1})
            count += _COVERED_PEOPLE
        rates = measures.naming_rates(faces, HELD_OUT, _COVERED_PEOPLE, 20)
        rows.append((label, f"{mixed} among {count} people", *(f"{rate:.1%}" for rate in rates)))
    return Table("covered", ("", "Mixed groups", "Own photos named", "Strangers named"), rows)


def _audit(data: Path) -> Table:
    random, rows = np.random.default_rng(0), []
    for label, name in _SETS.items():
        faces = held_out(data, face_set(data, name).labelled)
        faces = faces[faces.quality > 0]
        wrong, labels = random.permutation(len(faces))[: len(faces) // 20], faces.people.copy()
        for row in wrong:
            is_other = (faces.albums == faces.albums[row]) & (faces.people != faces.people[row])
            labels[row] = random.choice(faces.people[is_other])
        clean, planted = (
            [
                flag.row
                for flag in audit_labels(faces.vectors, range(len(faces)), own, HELD_OUT).flags
            ]
            for own in (faces.people.tolist(), labels.tolist())
        )
        rows.append(
            (label, f"{len(clean)} of {len(faces)}", f"{np.isin(wrong, planted).mean():.0%}")
        )
    return Table("family-audit", ("", "Flagged as they are", "Planted wrong names found"), rows)


def _questions(data: Path) -> Table:
    rows = []
    for label, name in _SETS.items():
        recalls, agreed = zip(*recall_by_answers(face_set(data, name)), strict=True)
        needed = [
            next((n for n, r in enumerate(recalls) if r >= goal), "never")
            for goal in (0.85, 0.9, 0.95)
        ]
        end = f"{recalls[-1]:.3f} after {len(recalls) - 1}, {agreed[-1]} of them yes"
        rows.append((label, f"{recalls[0]:.3f}", *needed, end))
    headings = "Recall at first", "Answers to 85%", "To 90%", "To 95%", "When the questions end"
    return Table("questions", ("", *headings), rows)
