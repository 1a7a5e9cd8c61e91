from itertools import islice, pairwise

import cv2
import numpy as np
import pytest

import mien
from mien.errors import MienError, NotFoundError
from mien.media.photo.reader import as_photo
from mien.media.video.reader import open_video
from mien.models.loading import load_model
from tests.support.drawn import photo
from tests.support.scenes import RATE, film, heads, scene


@pytest.fixture
def library(album):
    album.library.enroll({"Ada": photo(0), "Bea": photo(1), "Cy": photo(2)})
    return album.library


def visible(library, source, out, **options):
    """For each face of a row of people, whether its middle is still there."""
    (row,) = library.blur(source, out, style="box", force=True, **options)
    shown = (as_photo(row.out).pixels()[85, 80::160].max(axis=1) > 15).tolist()
    assert (row.shown, row.hidden) == (sum(shown), len(shown) - sum(shown))
    return shown


def test_except_leaves_only_those_people_and_only_hides_only_them(album, library):
    party, out = album.add("party.jpg", 0, 1, 2, 3), album.root / "out.png"
    assert visible(library, party, out, keep="Ada") == [True, False, False, False]
    assert visible(library, party, out, keep=["Cy", album.add("new.jpg", 3)]) == [
        False,
        False,
        True,
        True,
    ]
    assert visible(library, party, out, keep=mien.detect(photo(1))[0]) == [
        False,
        True,
        False,
        False,
    ]
    assert visible(library, party, out, only="Bea")[:3] == [True, False, True]
    assert visible(library, party, out, keep=[]) == [False] * 4


def test_only_hides_a_face_that_is_too_poor_to_tell(album, library):
    smeared = np.hstack([photo(0, shot=3), cv2.GaussianBlur(photo(1, shot=3), (0, 0), 4)])
    assert visible(library, smeared, album.root / "out.png", only="Bea") == [True, False]


def test_only_hides_a_small_child_whom_the_score_alone_would_miss(album, data):
    photos = sorted((data / "ages").glob("*A0[0-4]*"))
    pairs = [(a, b) for a, b in pairwise(photos) if a.name[:3] == b.name[:3]]
    least = load_model("sface").thresholds.verify
    hard = list(islice((pair for pair in pairs if mien.verify(*pair).score < least), 4))
    rows = [album.library.blur(b, album.root / "o.jpg", only=a, force=True)[0] for a, b in hard]
    assert len(rows) == 4
    assert sum(row.shown for row in rows) <= 1


def test_a_class_list_counts_only_a_plain_yes(album, library):
    listing = album.root / "class.csv"
    listing.write_text("Name;Consent\nAda;YES\nBea;ask mum\nCy;no\nDot;yes\n", "utf-8-sig")
    party, out = album.add("party.jpg", 0, 1, 2, 3), album.root / "out.png"
    assert visible(library, party, out, except_list=listing) == [True, False, False, False]
    unclear, unknown = library.blur(party, out, except_list=listing, force=True).notes
    assert "line 3: 'ask mum'" in unclear and "line 5: Dot is hidden" in unknown


def test_corrections_overrule_the_score(album, library):
    party, out = album.add("party.jpg", 0, 3), album.root / "out.png"
    album.scan()
    ada, stranger = sorted(library.faces(party), key=lambda face: face.box)
    library.reject(ada.id)
    assert visible(library, party, out, keep="Ada") == [False, False]
    library.assign([stranger.id], "Cy", only=True)
    assert visible(library, party, out, keep="Cy") == [False, True]
    assert visible(library, party, out, only="Cy")[1] is False


@pytest.mark.parametrize("name", ["sheet.html", "sheet.png"])
def test_the_sheet_shows_every_face_left_visible(album, library, name):
    library.name("Ada", "<Ada>")
    album.add("a.jpg", 0, 1), album.add("b.jpg", 2, 0)
    library.blur(album.folder, album.root / "out", keep="<Ada>", sheet=(sheet := album.root / name))
    assert sheet.stat().st_mode & 0o077 == 0
    if name.endswith("html"):
        assert sheet.read_text().count("<b>&lt;Ada&gt;</b>") == sheet.read_text().count("<img") == 2
    else:
        assert [row.name for row in library.identify(sheet)] == ["<Ada>"] * 2


def test_wrong_choices_write_nothing(album, library):
    party, out = album.add("party.jpg", 0, 1), album.root / "out.jpg"
    for error, reason, options in [
        (NotFoundError, "Adda", {"keep": "Adda"}),
        (MienError, "not both", {"keep": "Ada", "only": "Bea"}),
        (MienError, "names no one", {"only": []}),
        (MienError, "shows 2 faces", {"keep": party}),
    ]:
        with pytest.raises(error, match=reason):
            library.blur(party, out, **options)
    assert not out.exists()


def test_copies_in_a_scanned_folder_stay_out_of_the_library(album):
    album.add("a.jpg", 2)
    album.scan()
    album.library.blur(album.folder, album.folder / "public")
    album.library.blur([album.folder / "a.jpg"], album.folder / "b.jpg")
    assert album.scan().files == 1


def test_force_replaces_no_indexed_file(album):
    indexed = album.add("indexed.jpg", 2)
    album.scan()
    (link := album.root / "link.jpg").symlink_to(indexed)
    with pytest.raises(MienError, match="in the library"):
        album.library.blur(photo(3), link, force=True)


@pytest.mark.parametrize("option", ["keep", "only"])
def test_a_visible_person_dissolves_into_a_hidden_one(album, library, collins, hopper, option):
    faces = heads(collins, hopper)

    def frame_at(time):
        share = float(np.clip(time - 1.5, 0, 1))
        return scene((cv2.addWeighted(faces["collins"], 1 - share, faces["hopper"], share, 0), 100))

    source = film(album.root / "a.mp4", 3, frame_at)
    who = {"keep": "Ada"} if option == "keep" else {"only": "Bea"}
    (row,) = library.blur(
        source, album.root / "b.mp4", style="box", sheet=album.root / "s.html", **who
    )
    shown = [frame.grey()[95, 155] > 25 for frame in open_video(row.out).frames()]
    assert all(shown[:RATE]) and not any(shown[round(1.8 * RATE) :])
    assert row.shown == (album.root / "s.html").read_text().count("<b>Ada") == 1


def test_one_frame_of_someone_else_is_hidden(album, library, collins, hopper):
    faces = heads(collins, hopper)
    source = film(
        album.root / "a.mp4",
        2,
        lambda t: scene((faces["hopper" if round(t * RATE) == 14 else "collins"], 100)),
    )
    (row,) = library.blur(source, album.root / "b.mp4", style="box", keep="Ada")
    shown = [frame.grey()[95, 155] > 25 for frame in open_video(row.out).frames()]
    assert shown[0] and shown[-1] and not shown[14]
