import cv2
import numpy as np
import pytest

from mien.errors import MienError, NotFoundError, StaleError
from tests.support.drawn import photo
from tests.support.photos import difference, encode
from tests.support.videos import numbered, write_video


def decoded(jpeg):
    return cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR_RGB)


def test_people_come_unnamed_first_and_are_found_by_any_part_of_a_name(album):
    album.fill(a=4, b=3, c=2, d=1)
    library = album.library
    library.name(album.face("a0.jpg").person, "Joanne 100%")
    library.name(album.face("c0.jpg").person, "Émile Ann")
    assert [card.faces for card in library.people_page().items] == [3, 1, 4, 2]
    page = library.people_page(named=True, offset=1, limit=1)
    assert (page.total, [card.name for card in page.items]) == (2, ["Émile Ann"])

    def found(text):
        return [card.name for card in library.people_page(text).items]

    assert found("ann") == ["Émile Ann", "Joanne 100%"]
    assert found("ann EMI") == ["Émile Ann"]
    assert found("%") == ["Joanne 100%"]
    overview = library.overview()
    assert (overview.people, overview.named_people, overview.named_faces) == (4, 2, 6)
    assert "Émile Ann" in overview.undo


def test_a_stranger_comes_first_until_confirmed(album):
    album.fill(a=4, b=1)
    library, stranger = album.library, album.face("b0.jpg")
    assert [face.id for face in library.single_faces().items] == [stranger.id]
    person = library.merge(album.face("a0.jpg").person, stranger.person)
    assert library.doubtful_faces(person).items[0].id == stranger.id
    library.assign(stranger.id, person)
    assert library.doubtful_faces(person).items[-1].id == stranger.id
    library.ignore(stranger.id)
    assert library.single_faces().total == 0
    assert [face.id for face in library.ignored_faces().items] == [stranger.id]


def test_pictures_of_people_agree_with_find(album):
    album.add("both.jpg", 0, 1)
    album.fill(a=2, b=1)
    library = album.library
    a, b = (album.face(name).person for name in ("a0.jpg", "b0.jpg"))
    for people in [a], [b], [b, a]:
        hits = library.pictures_of(*([person] for person in people)).items
        assert sorted(hit.path for hit in hits) == [found.path for found in library.find(people)]
        assert {hit.face.person for hit in hits} == {people[0]}
    assert library.pictures_of([a, b], limit=1).total == 4


@pytest.mark.parametrize(("name", "format"), [("a.jpg", "JPEG"), ("a.heic", "HEIF")])
def test_previews_are_upright_jpegs(album, name, format):
    upright = photo(0, 1)
    (album.folder / name).write_bytes(encode(upright, format, orientation=6))
    album.scan()
    library = album.library
    face = library.single_faces().items[0]
    assert difference(decoded(library.preview(face.picture)), upright) < 8
    assert decoded(library.preview(face.picture, side=100)).shape == (50, 100, 3)
    assert decoded(library.closeup(face.id, side=64)).shape == (64, 64, 3)
    assert list(library.portraits([face.id, 999])) == [face.id]
    (album.folder / name).unlink()
    with pytest.raises(MienError, match=name):
        library.preview(face.picture)
    with pytest.raises(NotFoundError):
        library.preview(999)


def test_a_closeup_marks_its_face_and_is_refused_for_an_edited_file(album):
    album.add("a.jpg", 0, 1)
    album.scan()
    library = album.library
    face = library.single_faces().items[0]
    plain, boxed = (decoded(library.closeup(face.id, side=160, boxed=b)) for b in (False, True))
    rows, columns = np.nonzero(np.abs(plain.astype(int) - boxed).max(axis=2) > 60)
    assert np.allclose([np.ptp(columns), np.ptp(rows)], face.box[2:], atol=4)

    album.add("a.jpg", 1, 0)
    assert library.picture(face.picture).changed
    for call in lambda: library.closeup(face.id), lambda: library.photo_file(face.picture):
        with pytest.raises(NotFoundError, match="has changed"):
            call()


@pytest.mark.parametrize(
    "elsewhere",
    [
        lambda library, face: library.name(face.person, "Grace"),
        lambda library, face: library.assign(face.id, "Grace", only=True),
        lambda library, face: library.ignore(face.id),
    ],
)
def test_a_change_is_refused_if_what_was_seen_is_no_longer_so(album, elsewhere):
    album.fill(a=3)
    library = album.library
    person = library.person(1)
    face = library.face(person.cover)
    with library.as_shown([face], [person]):
        pass
    elsewhere(library, face)
    for seen in {"faces": [face]}, {"people": [person]}:
        with pytest.raises(StaleError, match="nothing was changed"), library.as_shown(**seen):
            pytest.fail("The block must not run.")


def test_a_preview_of_a_video_is_the_frame_at_that_time(album):
    write_video(album.folder / "clip.mp4", numbered(50), rate=10)
    album.scan()
    levels = [decoded(album.library.preview(1, time=time)).mean() for time in (0, 2, 99)]
    assert np.allclose(levels, [0, 40, 98], atol=3)
