from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage

from benchmarks.scores import bcubed
from benchmarks.synthetic import synthetic_crowd
from mien.models.thresholds import SFACE_THRESHOLDS as THRESHOLDS
from mien.people.calibration import calibrate
from mien.people.cores import core_of, side_of_moved
from mien.people.gallery import Gallery
from mien.people.grouping import Faces, group_faces
from mien.people.grouping.identities import Statements
from mien.people.grouping.numbering import number_people
from mien.people.grouping.settling import assign_together
from tests.support.kin import AGEING, aged, family


def unit(vectors):
    return (vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)).astype(np.float32)


def grouped(vectors, quality=None, **facts):
    quality = np.ones(len(vectors)) if quality is None else quality
    return group_faces(Faces(vectors, quality, **facts), THRESHOLDS)


@pytest.mark.parametrize("sizes", [(), (1,), (2,), (1, 1), (600,), (300, 80, 9, 1)])
def test_one_group_a_person(sizes):
    vectors, labels = family(*sizes)
    groups = grouped(vectors).groups
    assert len(set(groups)) == len(set(zip(groups, labels, strict=True))) == len(sizes)


def test_as_good_as_full_average_linkage_at_its_best_cut():
    crowd = synthetic_crowd(1500, 500)
    tree = linkage(crowd.vectors, "average", "cosine")
    best = max(bcubed(crowd.people, fcluster(tree, cut, "distance"))[2] for cut in (0.5, 0.55, 0.6))
    assert bcubed(crowd.people, grouped(crowd.vectors).groups)[2] > best - 0.005


def test_bursts_of_near_copies_do_not_hide_each_other():
    vectors, labels = family(6, 6)
    assert len(set(grouped(np.repeat(vectors, 30, axis=0)).groups)) == len(set(labels))


def test_well_photographed_siblings_stay_apart():
    vectors, _ = family(30, 30, kinship=0.33)
    assert len(set(grouped(vectors).groups)) == 2


def test_sharing_a_photo_separates_even_twins():
    vectors, _ = family(8, 8, kinship=0.52)
    assert len(set(grouped(vectors).groups)) == 1
    assert len(set(grouped(vectors, scenes=[(0, 1), (8, 1)]).groups)) == 2


def test_two_groups_of_adults_need_more_than_two_of_children():
    vectors, _ = family(3, 3, kinship=0.355)
    for age, count in (40, 2), (5, 1):
        assert len(set(group_faces(Faces(aged(vectors, age), np.ones(6)), AGEING).groups)) == count


def test_a_collage_of_one_person_joins_them():
    vectors, _ = family(8)
    vectors[0] = unit(vectors[0] + 1.2 * np.eye(128)[99])  # a hard photo
    assert len(set(grouped(vectors, scenes=[(face, 1) for face in range(4)]).groups)) == 1


def test_two_lone_faces_need_more_than_a_face_and_a_group():
    lone, group = np.eye(128, dtype=np.float32)[:2], np.eye(128, dtype=np.float32)[[0, 0, 0, 1]]
    for vectors in lone, group:
        vectors[-1, :2] = 0.34, np.sqrt(1 - 0.34**2)
    plain = replace(THRESHOLDS, kinds="")
    assert len(set(group_faces(Faces(lone, np.ones(2)), plain).groups)) == 2
    assert len(set(group_faces(Faces(group, np.ones(4)), plain).groups)) == 1


@pytest.mark.parametrize("seed", range(3))
def test_named_siblings_are_told_apart_by_what_differs(seed):
    vectors, labels = family(25, 25, kinship=0.6, seed=seed)
    assert len(set(grouped(vectors).groups)) == 1
    said = Statements({0: 1, 1: 1, 25: 2, 26: 2}, named={1, 2})
    assert np.mean(grouped(vectors, said=said).people == labels + 1) >= 0.96


def test_the_faces_of_a_photo_are_shared_out_for_the_best_sum():
    merits = np.array([[0.30, 0.28], [0.29, 0.05], [-0.1, 0.0]])
    assert assign_together(merits).tolist() == [1, 0, -1]


def test_edits_of_a_photo_share_a_group_and_count_once():
    vectors, _ = family(5, 1)
    edits = np.vstack([vectors, family(1, seed=1)[0][:, ::-1], vectors[[5] * 9]])
    versions = np.r_[0:6, 0, [5] * 9]
    said = Statements({1: 1}, named={1}, rejected=[(0, 1), (6, 1)])
    grouping = grouped(edits, versions=versions, said=said)
    assert grouping.groups[6] == grouping.groups[0] != grouping.groups[1]
    assert set(grouping.groups[7:]) == {grouping.groups[5]}
    assert len(grouping.clusters) == 3


def test_poor_faces_join_a_person_but_link_no_two():
    vectors, _ = family(3, 3)
    between = unit(np.linspace(vectors[0], vectors[3], 9)[1:-1])
    groups = grouped(np.vstack([vectors, between]), np.repeat([1, 0.2], [6, 7])).groups
    assert groups[0] != groups[3]
    assert (groups[6], groups[-1]) == (groups[0], groups[3])


def test_a_poor_stranger_is_no_one():
    assert grouped(family(2, 1)[0], np.array([1, 1, 0.2])).groups[2] == -1


FACE, PERSON = st.integers(0, 17), st.integers(1, 4)


@given(st.dictionaries(FACE, PERSON), st.sets(st.tuples(FACE, PERSON)), st.integers(0, 99))
def test_statements_always_hold(assigned, rejected, seed):
    rejected = {(face, person) for face, person in rejected if assigned.get(face) != person}
    said = Statements(assigned, named={1, 2}, rejected=rejected, apart=[(3, 4)])
    quality = np.random.default_rng(seed).uniform(0.3, 1, 18)
    grouping = grouped(family(9, 6, 3, kinship=0.3, seed=seed)[0], quality, said=said)
    groups = {
        person: {grouping.groups[f] for f in assigned if assigned[f] == person}
        for person in range(1, 5)
    }
    assert all(len(own) <= 1 for own in groups.values())
    assert not groups[1] & groups[2]
    assert not groups[3] & groups[4]
    assert not any(grouping.groups[face] in groups[person] for face, person in rejected)
    assert all(grouping.people[face] == person for face, person in assigned.items() if person < 3)


def test_ids_go_to_the_groups_that_keep_most_faces():
    grouping = grouped(family(3, 4, 2, 1)[0])
    previous = np.array([7, 7, 0, 7, 7, 7, 5, 9, 9, 0])
    assert number_people(grouping, previous, {9}, 10).tolist() == [10] * 3 + [7] * 4 + [11] * 2 + [
        12
    ]


def test_the_core_leaves_out_strays_and_poor_faces():
    vectors, _ = family(6, 2)
    quality = np.array([1, 1, 1, 1, 1, 0.2, 1, 1])
    assert core_of(vectors, quality, THRESHOLDS).tolist() == [0, 1, 2, 3, 4]


def test_moved_faces_reveal_a_mixed_group_and_only_a_mixed_one():
    moved, quality = np.arange(20) >= 18, np.ones(20)
    vectors, labels = family(12, 8, kinship=0.5)
    assert np.array_equal(side_of_moved(vectors, quality, moved, THRESHOLDS), labels == 1)
    assert side_of_moved(family(20)[0], quality, moved, THRESHOLDS) is None


@pytest.mark.parametrize("known", [50, 1000])
def test_a_gallery_names_at_most_one_stranger_in_a_hundred(known):
    crowd = synthetic_crowd(known + 4000, known + 4000)
    gallery = Gallery(crowd.vectors[:known], np.arange(1, known + 1), THRESHOLDS)
    people = [match.person for match in gallery.match(crowd.vectors, np.ones(known + 4000))]
    assert people[:known] == list(range(1, known + 1))
    assert sum(map(bool, people[known:])) <= 40


def test_calibration_follows_the_spread_of_strangers():
    random, photos = np.random.default_rng(0), np.arange(1000) // 2
    wide, narrow = (calibrate(unit(random.normal(size=(1000, d))), photos) for d in (128, 512))
    assert narrow.group == pytest.approx(wide.group / 2, rel=0.15)
    assert calibrate(unit(random.normal(size=(100, 128))), np.arange(100)) is None
