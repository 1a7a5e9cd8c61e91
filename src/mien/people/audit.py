"""Check names against faces: photos that show someone else, and people who are not one person."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn import config_context

from mien.methods.one_class import MIN_ROWS, OneClassFilter, support
from mien.models.base import Vectors
from mien.models.thresholds import Thresholds
from mien.numeric.neighbours import nearest
from mien.people.gallery import Gallery

FindingKind = Literal["two_people", "same_person", "no_main_person", "too_small"]

_COPY = 0.95  # faces this alike are copies of one shot, and count as one vote
_MOST_COMPARED = 2000  # of one person's faces, where all pairs are needed
_PROMINENCE_VOTES = 0.5  # the most prominent face wins a tie, but never outvotes a photo
_SECOND_PERSON_SHARE = 0.1  # of the main person's photos; fewer are just strays
_TWINS_SOUGHT = 4
_SAMPLE = 64  # of a person's faces, to see at a glance whether nearly all agree
_FEW_STRANGE_PAIRS = 0.15  # a second person with a tenth of the photos would give 0.18
# In units of `Thresholds.per_decade`:
_HARD_PHOTO = 1.4  # how far below `verify` a right profile may score
_CLEARLY_BETTER = 3.0  # how much better a face must fit someone else


@dataclass(frozen=True)
class Flag:
    """A photo that likely shows someone else. `score` is its best face's score for the person."""

    row: int
    label: str
    suggested: str | None
    score: float


@dataclass(frozen=True)
class Finding:
    """Something about a whole person; `rows` are the faces that show it.

    `two_people`: `rows` show a second person, who may be `other`.
    `same_person`: `label` and `other` look like one person.
    `no_main_person`: the photos do not agree on anyone.
    `too_small`: too few photos to judge.
    """

    kind: FindingKind
    label: str
    other: str | None
    rows: NDArray[Any]

    def describe(self) -> str:
        who = f", probably {self.other}" if self.other else ""
        return {
            "two_people": f"{self.label}: {len(self.rows)} photos show one other person{who}.",
            "same_person": f"{self.label} and {self.other} look like one person.",
            "no_main_person": f"{self.label}: the photos do not agree on one person.",
            "too_small": f"{self.label}: under {MIN_ROWS} photos, too few to judge.",
        }[self.kind]


@dataclass(frozen=True)
class Audit:
    """`flags` come worst first. `kept` has a row for each other photo: its person's face."""

    flags: list[Flag]
    findings: list[Finding]
    kept: NDArray[Any]


@dataclass(frozen=True)
class _Verdict:
    """On one person. The arrays have an entry for each photo."""

    rows: NDArray[Any]
    scores: NDArray[Any]
    kept: NDArray[Any]
    cut: float  # the score for their mean from which a face is surely this person
    problem: FindingKind | None

    @property
    def members(self) -> NDArray[Any]:
        return self.rows[self.kept]

    @property
    def is_one_person(self) -> bool:
        if self.problem == "too_small":
            return len(self.members) == 1 or self.scores.min() >= self.cut
        return self.problem is None

    @property
    def strays(self) -> NDArray[Any]:
        return self.rows[~self.kept]


def audit_labels(
    embeddings: Vectors,
    photos: ArrayLike,
    labels: Sequence[str],
    thresholds: Thresholds,
    prominence: ArrayLike | None = None,
) -> Audit:
    """Judge labelled photos, given a row for each face with its photo's id and its photo's label.

    A photo is right if any of its faces is the person. `prominence` (such as a face's area)
    decides between faces that fit equally well.
    """
    if not len(labels):
        return Audit([], [], np.empty(0, int))
    weights = np.ones(len(labels)) if prominence is None else np.asarray(prominence, float)
    vectors = thresholds.fitted(embeddings)
    thresholds = replace(thresholds, kinds="")  # from here on the vectors are fitted already
    judge = _Judge(vectors, np.asarray(photos), weights, thresholds)
    rows_of: dict[str, list[int]] = {}
    for row, label in enumerate(labels):
        rows_of.setdefault(label, []).append(row)
    with config_context(assume_finite=True):
        verdicts = {name: judge.person(np.array(rows_of[name])) for name in sorted(rows_of)}
        for name, other in _Everyone(vectors, verdicts, thresholds).twins():
            for one, two in (name, other), (other, name):
                verdicts[one] = judge.apart(np.array(rows_of[one]), verdicts[one], verdicts[two])
        _flag_those_of_others(vectors, verdicts, thresholds)
        everyone = _Everyone(vectors, verdicts, thresholds)
        findings = list(_findings(verdicts, judge, everyone))
    kept = np.sort(np.concatenate([verdict.members for verdict in verdicts.values()]))
    return Audit(_flags(verdicts, vectors, everyone), findings, kept)


@dataclass(frozen=True)
class _Judge:
    """Judges one person at a time, from their own photos alone."""

    vectors: Vectors
    photos: NDArray[Any]
    prominence: NDArray[Any]
    thresholds: Thresholds

    def person(self, rows: NDArray[Any]) -> _Verdict:
        chosen = self._one_face_each(rows)
        faces = self.vectors[chosen]
        everyone = np.ones(len(chosen), bool)
        match = self.thresholds.identify
        if len(chosen) < MIN_ROWS:
            return _Verdict(chosen, support(faces, everyone), everyone, match, "too_small")
        voters = self._main_person(faces)
        if voters is None:
            return _Verdict(chosen, support(faces, everyone), everyone, match, "no_main_person")
        if len(chosen) < len(rows):
            chosen = self._best_in_each_photo(rows, self.vectors[rows] @ faces[voters].sum(axis=0))
        scores = support(self.vectors[chosen], voters)
        cut = min(OneClassFilter().support_ratio * float(np.median(scores[voters])), match)
        hard = self.thresholds.verify - _HARD_PHOTO * self.thresholds.per_decade
        return _Verdict(chosen, scores, scores >= min(cut, hard), cut, None)

    def apart(self, rows: NDArray[Any], verdict: _Verdict, twin: _Verdict) -> _Verdict:
        """Look for a label's own person, where its main one has a label already.

        That happens with a companion who is in every photo, and with a person of few photos who
        was given more of someone else's.
        """
        others = rows[self.vectors[rows] @ _centre(self.vectors[twin.members]) < twin.cut]
        if len(others) < 2:
            return verdict
        second = self.person(others)
        if not second.is_one_person or len(second.members) < 2:
            return verdict
        if len(second.rows) == len(verdict.rows):
            return second if len(second.members) >= len(verdict.members) else verdict
        if len(twin.members) <= len(verdict.members):
            return verdict
        lacking = verdict.rows[~np.isin(self.photos[verdict.rows], self.photos[second.members])]
        chosen = np.concatenate([second.members, lacking])
        kept = np.arange(len(chosen)) < len(second.members)
        return _Verdict(chosen, support(self.vectors[chosen], kept), kept, second.cut, None)

    def _main_person(self, faces: Vectors) -> NDArray[Any] | None:
        """Which faces define the person, if there is one."""
        distinct, match = np.ones(len(faces), bool), self.thresholds.identify
        sample = faces[:: len(faces) // _SAMPLE + 1]
        cosines = (sample @ sample.T)[np.triu_indices(len(sample), 1)]
        if np.mean((cosines < self.thresholds.verify) | (cosines >= _COPY)) <= _FEW_STRANGE_PAIRS:
            fitting = support(faces, distinct) >= match
            if 2 * fitting.sum() > len(faces):
                return fitting
        if len(faces) <= _MOST_COMPARED:
            distinct[:] = ~np.triu(faces @ faces.T >= _COPY, 1).any(axis=0)
        method = OneClassFilter(min_coherence=match)
        if distinct.sum() >= MIN_ROWS and method.fit(faces[distinct]).has_main_class_:
            distinct[distinct] = method.labels_ == 1
            return distinct
        # With no two different shots of anyone, the copies are all there is to go by.
        if not distinct.all() and method.fit(faces).has_main_class_:
            return method.labels_ == 1
        return None

    def _one_face_each(self, rows: NDArray[Any]) -> NDArray[Any]:
        """In each photo, the face most like the one that recurs in the most photos."""
        _, photo, counts = np.unique(self.photos[rows], return_inverse=True, return_counts=True)
        if len(counts) == len(rows):
            return rows
        largest = np.zeros(len(counts))
        np.maximum.at(largest, photo, self.prominence[rows])
        bonus = _PROMINENCE_VOTES * self.prominence[rows] / np.maximum(largest[photo], 1e-9)
        sample = np.argsort(photo, kind="stable")[:_MOST_COMPARED]
        faces = self.vectors[rows[sample]]
        alike = faces @ faces.T >= self.thresholds.verify
        starts = np.flatnonzero(np.diff(photo[sample], prepend=-1))
        votes = np.logical_or.reduceat(alike, starts, axis=1).sum(axis=1)
        seed = np.argmax(votes + alike @ bonus[sample] / np.maximum(alike.sum(axis=1), 1))
        if votes[seed] < 2:
            return self._best_in_each_photo(rows, bonus)
        return self._best_in_each_photo(rows, self.vectors[rows] @ faces[alike[seed]].sum(axis=0))

    def _best_in_each_photo(self, rows: NDArray[Any], merit: NDArray[Any]) -> NDArray[Any]:
        ranked = rows[np.argsort(-merit, kind="stable")]
        return ranked[np.unique(self.photos[ranked], return_index=True)[1]]


class _Everyone:
    """The mean face of everyone who has one, for comparing people with each other."""

    def __init__(self, vectors: Vectors, verdicts: dict[str, _Verdict], thresholds: Thresholds):
        self.names = [name for name, v in verdicts.items() if v.problem != "no_main_person"]
        self.centres = np.array([_centre(vectors[verdicts[name].members]) for name in self.names])
        self.thresholds = thresholds

    def suggest(self, faces: Vectors, own: Sequence[str]) -> list[str | None]:
        """For each face, the other person whom it matches."""
        if not len(faces):
            return []
        gallery = Gallery(self.centres, np.arange(len(self.names)), self.thresholds)
        matches = gallery.match(faces, np.ones(len(faces)))
        names = (None if match.person is None else self.names[match.person] for match in matches)
        return [None if name == label else name for name, label in zip(names, own, strict=True)]

    def twins(self) -> list[tuple[str, str]]:
        """Pairs of labels whose mean faces are those of one person."""
        if len(self.names) < 2:
            return []
        same = (self.thresholds.certain + self.thresholds.copy) / 2  # means agree more than faces
        cosines, places = nearest(self.centres, self.centres, _TWINS_SOUGHT, same)
        pairs = {
            (min(one, places[one, rank]), max(one, places[one, rank]))
            for one, rank in zip(*np.nonzero(cosines >= same), strict=True)
        }
        return [(self.names[one], self.names[two]) for one, two in sorted(pairs) if one != two]


def _centre(faces: Vectors) -> Vectors:
    total = faces.sum(axis=0)
    return total / (np.linalg.norm(total) or 1)


def _flag_those_of_others(
    vectors: Vectors, verdicts: dict[str, _Verdict], thresholds: Thresholds
) -> None:
    """Stop keeping the faces that fit another person clearly better than their own.

    A sibling's photo is too alike to stand out by itself, and of two photos that disagree only
    the other people can say which is wrong.
    """
    rivals = [verdict for verdict in verdicts.values() if verdict.is_one_person]
    if not rivals:
        return
    centres = np.array([_centre(vectors[verdict.members]) for verdict in rivals])
    lead = _CLEARLY_BETTER * thresholds.per_decade
    least = thresholds.identify_among(len(rivals)) + 2 * thresholds.per_decade
    judged = [
        (verdict, place)
        for verdict in verdicts.values()
        if verdict.problem != "no_main_person" and len(verdict.rows) > 1
        for place in np.flatnonzero(verdict.kept & (verdict.scores < thresholds.certain)).tolist()
    ]
    rows = [verdict.rows[place] for verdict, place in judged]
    for (verdict, place), scores, found in zip(
        judged, *nearest(vectors[rows], centres, 2, least), strict=True
    ):
        others = [s for s, one in zip(scores, found, strict=True) if rivals[one] is not verdict]
        if max(others, default=0) >= max(least, verdict.scores[place] + lead):
            verdict.kept[place] = verdict.kept.sum() == 1  # everyone keeps one face


def _flags(verdicts: dict[str, _Verdict], vectors: Vectors, everyone: _Everyone) -> list[Flag]:
    strays = sorted(
        (float(score), int(row), name)
        for name, verdict in verdicts.items()
        for score, row in zip(verdict.scores[~verdict.kept], verdict.strays, strict=True)
    )
    suggested = everyone.suggest(vectors[[row for _, row, _ in strays]], [s[2] for s in strays])
    return [
        Flag(row, name, other, score)
        for (score, row, name), other in zip(strays, suggested, strict=True)
    ]


def _findings(
    verdicts: dict[str, _Verdict], judge: _Judge, everyone: _Everyone
) -> Iterator[Finding]:
    """Those that need the user most come first."""
    for name, verdict in verdicts.items():
        least = max(MIN_ROWS, _SECOND_PERSON_SHARE * len(verdict.members))
        if len(verdict.strays) >= least:
            second = judge.person(verdict.strays)
            if not second.problem and len(second.members) >= least:
                centre = _centre(judge.vectors[second.members])
                (other,) = everyone.suggest(centre[None], [name])
                yield Finding("two_people", name, other, second.members)
    for name, other in everyone.twins():
        yield Finding("same_person", name, other, verdicts[other].members)
    for kind in "no_main_person", "too_small":
        for name, verdict in verdicts.items():
            if verdict.problem and verdict.problem == kind and verdict.kept.all():
                yield Finding(verdict.problem, name, None, verdict.rows)
