"""What a library keeps of a grouping, and what it asks."""

import numpy as np
import pytest

from benchmarks.synthetic import write_library
from mien import Library
from mien.library.db.pictures.vectors import load_faces
from mien.library.grouping import constraints, regrouping
from mien.library.grouping.calibrating import calibrate_library
from mien.library.grouping.clusters import load_clusters
from mien.library.grouping.near_misses import near_misses
from mien.models.catalogue import choose_model
from tests.support.kin import family


@pytest.fixture
def cousins(tmp_path):
    """Two groups that are alike, but not enough, and a stranger."""
    vectors = np.vstack([family(4, 3, kinship=0.23)[0], family(2, seed=1)[0][:, ::-1]])
    write_library(tmp_path / "a.mien", vectors, np.ones(9), np.arange(9))
    with Library(tmp_path / "a.mien") as library:
        yield library


def test_what_caution_leaves_apart_is_a_question_and_a_near_miss(cousins):
    (question,) = cousins.questions()
    assert {question.person, question.other, question.settles} == {1, 2, 3}
    assert cousins.questions(about=[3]) == []
    assert [face for face, _ in near_misses(cousins._store, 1)] == [5, 6, 7]
    cousins.answer(1, 2, same=False)
    assert cousins.questions() == near_misses(cousins._store, 1) == []


@pytest.mark.parametrize("erase", ["ignore", "forget"])
def test_nothing_stored_points_to_a_face_that_is_gone(cousins, erase):
    store = cousins._store
    gone = load_faces(store, "person = 3").vectors.mean(axis=0)
    assert (load_clusters(store).directions @ gone).max() > 0.6
    cousins.ignore(person=3) if erase == "ignore" else cousins.forget(3)
    assert (load_clusters(store).directions @ gone).max() < 0.3
    assert not store.rows("SELECT key FROM settings WHERE typeof(value) = 'blob'")


def test_groups_stand_in_for_the_clusters_of_an_old_library(album):
    album.fill(a=2, b=2)
    with album.library._store.writing():
        album.library._store.run("DELETE FROM clusters")
    assert len(album.library.find(album.add("new.jpg", 1))) == 2


def test_a_new_score_has_everything_grouped_again(cousins):
    store = cousins._store
    with store.writing():
        store.set("thresholds", None)
    calibrate_library(store, choose_model("sface"))
    assert store.value("SELECT count(*) FROM faces WHERE NOT settled") == 9


def test_dates_of_any_precision_count_but_a_files_time_does_not(tmp_path):
    dates = ["1985", "1985-01", "1985-12-24T18:00:00", None]
    write_library(tmp_path / "a.mien", family(4)[0], np.ones(4), np.arange(4), dates)
    with Library(tmp_path / "a.mien") as library:
        regrouping.regroup(library._store)
        years = constraints.dates(library._store, load_faces(library._store, "1"))
    assert years == pytest.approx([1985.5, 1985.04, 1985.96, np.nan], abs=0.01, nan_ok=True)
