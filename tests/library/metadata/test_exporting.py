"""An export changes only what is mien's, or what the user has corrected in mien."""

import pytest
from PIL import Image

from tests.library.metadata.test_metadata import sidecar
from tests.support.drawn import photo
from tests.support.edits import edit, middle, move_everything
from tests.support.scenes import film, scene
from tests.support.tags import (
    bag,
    elsewhere,
    exiftool,
    mwg,
    names_in,
    packet,
    saved_now,
    tags_of,
    texts_in,
)

PEOPLE = "Iptc4xmpExt:PersonInImage"


def keywords(name):
    return (
        bag(PEOPLE, name, "Gran")
        + bag("dc:subject", "Beach", name)
        + bag("lr:hierarchicalSubject", f"People|{name}")
        + bag("digiKam:TagsList", f"People/{name}", f"{name}/Garden")
    )


@pytest.fixture
def guess(album):
    """a0.jpg is confirmed as Ada; the function adds a1.jpg, which is guessed to be her."""
    album.fill(a=1)
    album.library.assign(album.face("a0.jpg"), "Ada")

    def add():
        album.add("a1.jpg", 0)
        album.scan()
        return album.folder / "a1.jpg.xmp"

    return add


def test_confirmed_only_writes_no_guess_and_takes_them_back(album, guess, export, shown):
    path = guess()
    assert [one.name for one in export(confirmed=True).written] == ["a0.jpg.xmp"]
    assert export().written == [path] and names_in(path) == ["Ada?"]
    assert export(confirmed=True).written == [path] and names_in(path) == []
    move_everything(album)
    assert shown("moved/a1.jpg") == ["Ada?"]


def test_no_guess_goes_over_an_unnamed_region(album, guess, export):
    sidecar(album, "a1.jpg", middle(""))
    before = (path := guess()).read_bytes()
    (skipped,) = export().spared
    assert path.read_bytes() == before and "only guessed" in skipped.reason
    album.library.assign(album.face("a1.jpg"), "Ada")
    assert export().spared == [] and names_in(path) == ["Ada"]


def test_no_guess_takes_the_place_of_a_rejected_region(album, guess, export, shown):
    sidecar(album, "a1.jpg", middle("Wrong"))
    path = guess()
    album.library.reject(album.face("a1.jpg"))
    album.regroup()
    assert shown("a1.jpg") == ["Ada?"]
    for _ in range(2):
        export()
        assert names_in(path) == []


@pytest.mark.parametrize("correct", ["assign", "ignore"])
def test_a_region_that_came_after_the_users_word_is_left_and_reported(album, export, correct):
    album.fill(a=1)
    getattr(album.library, correct)(album.face("a0.jpg"), *["Ada"] * (correct == "assign"))
    saved_now(path := album.folder / "a0.jpg.xmp", packet(mwg(middle("Bea"))))
    album.scan()
    result = export()
    assert result.written == [] and "has named face 1 Bea" in result.spared[0].reason
    album.library.assign(1, "Cy")
    assert export().spared == [] and names_in(path) == ["Cy"]


@pytest.mark.parametrize("correct", ["assign", "name", "reject"])
def test_a_correction_reaches_keywords_and_the_raw_twins_sidecars(album, export, correct):
    paths = [album.folder / name for name in ("a0.nef.xmp", "a0.xmp", "a0.jpg.xmp")]
    (album.folder / "a0.nef").write_bytes(b"")
    for path in paths:
        saved_now(path, packet(keywords("Wrong"), mwg(middle("Wrong"))))
    album.fill(a=1)
    face = album.face("a0.jpg")
    new = ["Ada"] * (correct != "reject")
    getattr(album.library, correct)(face.person if correct == "name" else face, *new)
    assert sorted(export().written) == sorted(paths)
    for path in paths:
        assert names_in(path) == new
        assert texts_in(path, PEOPLE) == [*new, "Gran"]
        assert texts_in(path, "dc:subject") == ["Beach", *new]
        assert texts_in(path, "lr:hierarchicalSubject") == [f"People|{name}" for name in new]
        assert texts_in(path, "digiKam:TagsList") == [*(f"People/{n}" for n in new), "Wrong/Garden"]
    assert export().written == []


def test_a_corrected_name_is_not_copied_from_the_photos_keywords(album, export):
    album.save("a0.jpg", photo(0), xmp=packet(keywords("Wrong"), mwg(middle("Wrong"))))
    album.scan()
    album.library.assign(album.face("a0.jpg"), "Ada")
    (path,) = export().written
    assert (names_in(path), texts_in(path, "dc:subject")) == (["Ada"], ["Beach", "Ada"])
    assert export().written == []


def test_a_withdrawn_guess_leaves_the_users_keywords(album, guess, export):
    (album.folder / "a1.jpg.xmp").write_bytes(packet(keywords("Ada")))
    path = guess()
    export()
    export(confirmed=True)
    assert (names_in(path), texts_in(path, "dc:subject")) == ([], ["Beach", "Ada"])


def test_a_renamed_caption_follows_and_so_does_its_undo(album, export):
    (path := album.folder / "a0.jpg.xmp").write_bytes(packet(bag(PEOPLE, "Mum")))
    album.fill(a=1)
    album.library.name("Mum", "Ada")
    export()
    assert texts_in(path, PEOPLE) == ["Ada"]
    album.library.undo()
    export()
    assert texts_in(path, PEOPLE) == ["Mum"]


def test_nothing_is_written_inside_apples_library(album, export):
    package = album.folder / "Photos Library.photoslibrary"
    album.add(package / "originals/0/a0.jpeg", 0)
    album.scan()
    album.library.name(1, "Ada")
    result = export()
    assert [skipped.path for skipped in result.spared] == [package]
    assert result.written == list(package.rglob("*.xmp")) == []


@pytest.mark.parametrize("turn", [90, 180])
def test_a_turned_photos_sidecar_is_measured_anew(album, pair, export, shown, turn):
    edit(album.folder / "pair.jpg", lambda image: image.rotate(turn, expand=True))
    album.scan()
    export()
    faces = {face.name: face.box for face in album.library.faces()}
    assert set(faces) == {"Ada", "Bea"}
    (listing,) = tags_of(album.folder / "pair.jpg").listings
    assert {r.name: tuple(map(round, r.box)) for r in listing.regions} == faces
    with Image.open(album.folder / "pair.jpg") as image:
        assert listing.measured_on == image.size
    assert export().written == []


@pytest.fixture
def clip(album):
    heads = [photo(person)[25:135, 25:135] for person in (0, 1)]
    film(album.folder / "clip.mp4", 1, lambda _: scene((heads[0], 20), (heads[1], 180)))
    album.scan()
    faces = sorted(album.library.faces(), key=lambda face: face.box)
    for face, name in zip(faces, ("Ada", "Bea"), strict=True):
        album.library.assign(face, name)
    return album.folder / "clip.mp4.xmp"


def test_names_in_a_video_go_out_and_follow_corrections(album, clip, export, shown):
    clip.write_bytes(packet(bag(PEOPLE, "Cameraman")))
    assert export().written == [clip]
    assert sorted(exiftool("-j", clip)[0]["PersonInImage"]) == ["Ada", "Bea", "Cameraman"]
    album.scan()
    album.library.name("Ada", "Adele")
    album.library.reject(album.library.faces(person="Bea"))
    export()
    assert texts_in(clip, PEOPLE) == ["Cameraman", "Adele"]
    assert export().written == []
    saved_now(clip, clip.read_bytes().replace(b"Adele", b"Cy"))
    export()
    album.scan()
    assert shown("clip.mp4") == ["Cy", None] and texts_in(clip, PEOPLE) == ["Cameraman", "Cy"]
    saved_now(clip, clip.read_bytes().replace(b"<rdf:li>Cy</rdf:li>", b""))
    album.scan()
    assert shown("clip.mp4") == [None, None]


def test_a_forgotten_name_leaves_a_videos_sidecar_and_does_not_return(album, clip, export):
    export()
    album.library.forget("Ada")
    move_everything(album)
    assert [person.name for person in album.library.people(named=True)] == ["Bea"]
    assert [texts_in(path, PEOPLE) for path in export().written] == [["Bea"]]


@pytest.mark.parametrize(
    "change", [lambda image: image.rotate(180), lambda image: image.crop((30, 0, 320, 160))]
)
def test_miens_sidecar_does_not_bring_a_forgotten_name_back(album, pair, export, change):
    album.library.forget("Ada")
    edit(album.folder / "pair.jpg", change, album.folder / "new.jpg")
    path = pair.rename(album.folder / "new.jpg.xmp")
    album.scan()
    assert "Ada" not in album.names().values()
    export()
    assert b"Ada" not in path.read_bytes()
    assert not album.library._store.value("SELECT 1 FROM mentions WHERE key = 'ada'")


@pytest.fixture
def namesakes(album):
    album.fill(a=2, b=2)
    album.library.name(album.face("a0.jpg").person, "Anna")
    album.library.name(album.face("b0.jpg").person, "Anna", another=True)


def test_namesakes_stay_two_people_here_and_in_another_library(album, namesakes, export, fresh):
    assert {name for path in export().written for name in names_in(path)} <= {"Anna", "Anna?"}
    move_everything(album)
    for library in album.library, fresh():
        people = {}
        for face in library.faces():
            people.setdefault((face.person, face.name), []).append(face.path.stem)
        assert sorted(people.values()) == [["a0", "a1"], ["b0", "b1"]]
        assert [name for _, name in people] == ["Anna", "Anna"]


def test_a_tag_that_fits_two_people_confirms_neither(album, namesakes, export):
    sidecar(album, "b2.jpg", middle("Anna"))
    album.add("b2.jpg", 1)
    (skipped,) = album.scan().skipped
    assert "several people" in skipped.reason
    face = album.face("b2.jpg")
    assert (face.person, face.confirmed) == (album.face("b0.jpg").person, False)
    export()
    assert names_in(album.folder / "b2.jpg.xmp") == ["Anna"]


def test_a_removed_region_rejects_the_right_namesake(album, namesakes, export):
    export()
    elsewhere(album.folder / "b1.jpg.xmp", remove=["Anna"])
    album.regroup()
    assert album.groups() == ["a0 a1", "b0", "b1"]


@pytest.mark.parametrize(("people", "names"), [((0, 1), ["Ada", "Bea"]), ((2, 1), ["Bea"])])
def test_a_sidecar_copied_to_another_picture_names_only_the_same_people(
    album, pair, export, people, names
):
    album.add("other.jpg", *people)
    (copy := album.folder / "other.jpg.xmp").write_bytes(pair.read_bytes())
    album.scan()
    export()
    assert names_in(copy) == names


@pytest.mark.parametrize("is_tag", [True, False])
def test_names_outlast_dropping_their_folder_and_scanning_it_again(album, export, shown, is_tag):
    if is_tag:
        sidecar(album, "a0.jpg", middle("Ada"))
    album.fill(a=1)
    if not is_tag:
        album.library.assign(album.face("a0.jpg"), "Ada")
    export()
    album.library.drop(album.folder)
    album.scan()
    export()
    assert shown("a0.jpg") == names_in(album.folder / "a0.jpg.xmp") == ["Ada"]


def test_a_dry_run_keeps_no_record(album, pair, export):
    album.library.name("Ada", "Cy")
    before = pair.read_bytes(), album.library._store.version()
    assert export(dry_run=True).written == [pair]
    assert (pair.read_bytes(), album.library._store.version()) == before
