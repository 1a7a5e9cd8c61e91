"""The default model on real photos, from the file to the answer."""

import json
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from skimage import data as samples

import mien
from benchmarks.faces import albums, measures
from benchmarks.faces.embedded import embed_photos
from mien.models.loading import load_model
from mien.models.thresholds import SFACE_THRESHOLDS
from mien.people.grouping import Faces, group_faces
from tests.support import drawn

# To renew these after a change that is meant to move them, copy what the failing test prints.
SAVED = json.loads(Path(__file__).with_name("saved_figures.json").read_text())


def check(name, measured):
    measured = {key: round(float(value), 3) for key, value in measured.items()}
    assert measured == pytest.approx(SAVED[name], abs=0.02), json.dumps({name: measured})


def figures(faces, enrolled):
    group = partial(measures.grouped, thresholds=SFACE_THRESHOLDS)
    values = [
        *measures.grouping_scores(faces, group)[:2],
        *measures.verification_rates(faces.labelled, SFACE_THRESHOLDS),
        *measures.naming_rates(faces.labelled, SFACE_THRESHOLDS, enrolled, 30),
    ]
    names = "precision", "recall", "verified", "strangers verified", "named", "strangers named"
    return dict(zip(names, values, strict=True))


def test_saved_figures_for_children(data):
    check("children", figures(embed_photos([p for p in albums.ages(data) if p.age <= 8]), 19))


def test_saved_figures_for_adults_in_profile(data):
    check("profiles", figures(embed_photos(albums.profiles(data)[: 12 * 14]), 6))


def test_saved_scores_between_the_test_portraits():
    first, second = (
        [mien.detect(drawn.photo(person, shot=shot))[0] for person in range(drawn.COUNT)]
        for shot in (1, 2)
    )
    scores = np.array([[mien.compare(a, b).score for b in second] for a in first])
    others = scores[~np.eye(len(scores), dtype=bool)]
    check("portraits", {"same": scores.diagonal().mean(), "others": others.mean()})


def test_things_that_are_not_faces_make_no_person(collins):
    pictures = samples.brick(), samples.grass(), samples.gravel(), samples.moon(), samples.coins()
    crops = [np.dstack([p[n : n + 112, n : n + 112]] * 3) for p in pictures for n in (0, 150)]
    vectors = load_model().embedder.embed(crops)
    assert np.triu(vectors @ vectors.T, 1).max() > SFACE_THRESHOLDS.certain
    groups = group_faces(Faces(vectors, np.ones(len(crops))), SFACE_THRESHOLDS).groups
    assert set(groups) == {-1}
