"""Gather the aligned, labelled faces that adapting learns from."""

import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from mien.datasets.audit import audit_faces
from mien.datasets.labelled_faces import FEW_PHOTOS, Place, aligned_crop, read_labelled
from mien.datasets.labelled_folder import photos_by_person
from mien.models.catalogue import ModelChoice
from mien.models.loading import load
from mien.numeric.arrays import Array
from mien.parallel.failures import Failed
from mien.parallel.workers import on_all_cores
from mien.people.audit import Audit
from mien.progress import Progress

logger = logging.getLogger(__name__)

Item = TypeVar("Item")


@dataclass(frozen=True)
class Quota:
    """Training sees a few thousand faces, so reading more would only take time."""

    total: int
    each: int  # or more, if the people are too few to fill the total

    def each_among(self, people: int) -> int:
        return max(self.each, self.total // max(people, 1))

    def of(self, items: Mapping[str, Sequence[Item]]) -> dict[str, list[Item]]:
        """A fixed random choice; people with several items come first, since they give pairs."""
        random = np.random.default_rng(0)
        names = sorted(items)
        shuffled = [names[index] for index in random.permutation(len(names))]
        chosen: dict[str, list[Item]] = {}
        left = self.total
        each = self.each_among(len(names))
        for name in sorted(shuffled, key=lambda name: len(items[name]) < 2):
            if picks := sorted(random.permutation(len(items[name]))[: min(each, left)]):
                chosen[name] = [items[name][index] for index in picks]
                left -= len(picks)
        return chosen


HARD, GENERAL = Quota(total=1000, each=6), Quota(total=900, each=2)


@dataclass(frozen=True)
class Examples:
    crops: Array
    labels: Array

    def part(self, mask: Array) -> "Examples":
        return Examples(self.crops[mask], self.labels[mask])


def examples_in_folder(
    folder: str | os.PathLike[str], choice: ModelChoice, quota: Quota, progress: Progress
) -> Examples:
    """One face for each photo, without the photos that an audit flags."""
    faces = read_labelled(quota.of(photos_by_person(folder)), choice, progress)
    audit = audit_faces(faces, load(choice).thresholds)
    mention_left_out(audit, [face.path for face in faces])
    return examples_at(
        ((faces[row].label, faces[row].place) for row in audit.kept), choice, progress
    )


def mention_left_out(audit: Audit, paths: Sequence[Path]) -> None:
    for flag in audit.flags:
        logger.warning("Left out %s: it does not look like %s.", paths[flag.row], flag.label)
    for finding in audit.findings:
        if finding.kind in ("two_people", "no_main_person"):
            logger.warning("%s", finding.describe())


def examples_at(
    labelled: Iterable[tuple[str, Place]], choice: ModelChoice, progress: Progress
) -> Examples:
    label_of = {place: label for label, place in labelled}
    crops, labels = [], []
    cut_out = partial(aligned_crop, choice)
    for place, crop in on_all_cores(
        cut_out, list(label_of), "Cutting out faces", progress, choice=choice, few=FEW_PHOTOS
    ):
        if isinstance(crop, Failed):
            logger.warning("Skipped %s: %s", place.path, crop.reason)
        else:
            crops.append(crop)
            labels.append(label_of[place])
    return Examples(np.array(crops), np.array(labels))
