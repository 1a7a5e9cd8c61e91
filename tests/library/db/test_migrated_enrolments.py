from mien import Library
from tests.library.db.test_migration import path  # noqa: F401


def test_photos_that_the_release_enrolled_are_known_as_enrolment_portraits(path):  # noqa: F811
    known = path.parent / "photos/known"
    with Library(path) as library:
        result = library.find(within=known, copy=path.parent / "out").exported
    assert result.left_out == sorted(known.glob("*/*.jpg")) != []
    assert (result.written, result.skipped) == ([], [])
