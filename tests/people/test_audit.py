import numpy as np
import pytest

from mien.people.audit import audit_labels
from tests.support.identities import THRESHOLDS, photos_of, someone, strangers


@pytest.fixture
def random():
    return np.random.default_rng(0)


def audit(**folders):
    """Each folder is a list of photos, and each photo is one face or several."""
    faces = [
        (face, f"{label}/{number}", label)
        for label, photos in folders.items()
        for number, photo in enumerate(photos)
        for face in np.atleast_2d(photo)
    ]
    vectors, photos, labels = zip(*faces, strict=True)
    return audit_labels(np.array(vectors), photos, labels, THRESHOLDS)


def kinds(result):
    return [(finding.kind, finding.label, finding.other) for finding in result.findings]


def test_flags_come_worst_first_with_the_likelier_person(random):
    ada, bob = someone(random, 8), someone(random, 9)
    result = audit(Ada=[*ada, bob[8], *strangers(random, 1)], Bob=bob[:8])
    assert {(f.row, f.label, f.suggested) for f in result.flags} == {
        (8, "Ada", "Bob"),
        (9, "Ada", None),
    }
    assert result.flags[0].score <= result.flags[1].score
    assert result.kept.tolist() == [*range(8), *range(10, 18)]
    assert not result.findings


def test_a_photo_is_right_if_any_face_is_the_person(random):
    photos = [[*strangers(random, 2), face] for face in someone(random, 6)]
    result = audit(Ada=[*photos, strangers(random, 3)])
    assert result.kept.tolist() == [2, 5, 8, 11, 14, 17]
    assert [flag.row // 3 for flag in result.flags] == [6]


def test_a_frequent_companion_does_not_replace_the_person(random):
    ada, bob = someone(random, 8), someone(random, 7, spread=0.4)
    result = audit(Ada=[*zip(bob, ada, strict=False), ada[7]])
    assert not result.flags
    assert result.kept.tolist() == [1, 3, 5, 7, 9, 11, 13, 14]


@pytest.mark.parametrize("place", [0, 1])
def test_a_constant_companion_is_known_by_their_own_folder(random, place):
    couples = np.stack([someone(random, 12), someone(random, 12)], axis=1)
    result = audit(Ada=couples[:6], Bob=couples[6:, 1 - place])
    assert result.kept[:6].tolist() == list(range(place, 12, 2))
    assert not result.findings


def test_prominence_picks_the_face_in_a_lone_photo(random):
    result = audit_labels(strangers(random, 3), [7] * 3, ["Ada"] * 3, THRESHOLDS, [10, 90, 20])
    assert result.kept.tolist() == [1]


def test_copies_of_a_wrong_photo_do_not_outvote_the_person(random):
    result = audit(Ada=[*someone(random, 5), *someone(random, 9, spread=0.05)])
    assert result.kept.tolist() == list(range(5))


def test_a_burst_of_one_shot_is_still_a_person(random):
    result = audit(Ada=[*someone(random, 6, spread=0.05), *strangers(random, 2)])
    assert sorted(flag.row for flag in result.flags) == [6, 7]


def test_findings_about_whole_people(random):
    ada, bob, cy = strangers(random, 3)
    result = audit(
        Ada=[*photos_of(random, ada, 9), *photos_of(random, bob, 6)],
        Bob=photos_of(random, bob, 5),
        Cy=photos_of(random, cy, 5),
        Cyrus=photos_of(random, cy, 5),
        Misc=strangers(random, 12),
        Pair=strangers(random, 2),
    )
    assert kinds(result) == [
        ("two_people", "Ada", "Bob"),
        ("same_person", "Cy", "Cyrus"),
        ("no_main_person", "Misc", None),
        ("too_small", "Pair", None),
    ]
    assert {flag.label for flag in result.flags} == {"Ada"}
    assert result.findings[0].describe() == "Ada: 6 photos show one other person, probably Bob."


def test_nothing_to_judge(random):
    assert not audit_labels(np.empty((0, 128)), [], [], THRESHOLDS).flags
    assert kinds(audit(Misc=strangers(random, 9))) == [("no_main_person", "Misc", None)]


def test_of_two_photos_the_one_that_shows_another_person_is_flagged(random):
    ten = someone(random, 11)
    result = audit(One=strangers(random, 1), Ten=ten[:10], Two=[*strangers(random, 1), ten[10]])
    assert [(f.row, f.label, f.suggested) for f in result.flags] == [(12, "Two", "Ten")]
    assert kinds(result) == [("too_small", "One", None)]


def test_a_hard_photo_is_kept_but_a_siblings_is_not(random):
    ada, shared = strangers(random, 2)
    profile = 0.36 * ada + 0.93 * strangers(random, 1)[0]
    sister = photos_of(random, 0.6 * ada + 0.8 * shared, 9)
    result = audit(Ada=[*photos_of(random, ada, 20), profile, sister[8]], Bea=sister[:8])
    assert [(f.row, f.suggested) for f in result.flags] == [(21, "Bea")]


def test_wrong_faces_are_flagged_although_they_outnumber_the_right_ones(random):
    ada, bob = someone(random, 12), someone(random, 2)
    result = audit(Ada=ada[:9], Bob=[*bob, *ada[9:]])
    assert sorted((f.row, f.suggested) for f in result.flags) == [(n, "Ada") for n in (11, 12, 13)]
