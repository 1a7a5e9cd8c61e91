import io
import os

import cv2
import numpy as np
import pytest

import mien
from mien.errors import MienError, UnreadableFileError
from tests.support.drawn import photo
from tests.support.scenes import film, heads, pasted, scene


@pytest.fixture
def library(album):
    album.library.enroll({"Ada": photo(0), "Bea": photo(1)})
    return album.library


def names(rows):
    return [row.name for row in rows]


def test_every_form_of_input_can_be_told_apart(album, library):
    content = album.add("a.jpg", 1).read_bytes()
    (face,) = mien.detect(photo(0, shot=2))
    given = [photo(2), photo(0) * 0, content, io.BytesIO(content), face, face.embedding]
    rows = library.identify(given)
    assert [(row.source, row.name) for row in rows] == [
        (0, None), (2, "Bea"), (3, "Bea"), (4, "Ada"), (5, "Ada"),
    ]  # fmt: skip
    assert (rows[3].box, rows[4].box) == (face.box, None)
    for one in face, face.embedding, face.embedding.tolist(), photo(0).mean(axis=2) / 255:
        assert names(library.identify(one)) == ["Ada"]
    with pytest.raises(MienError, match="another network"):
        library.identify(np.ones(512))


def test_stored_embeddings_can_be_matched_and_identified(library):
    ids, embeddings = library.embeddings()
    assert ids.tolist() == [face.id for face in library.faces()]
    assert np.linalg.norm(embeddings, axis=1) == pytest.approx(1)
    assert names(library.identify(embeddings)) == [face.name for face in library.faces()]
    (own,), (vector,) = library.embeddings("Bea")
    assert mien.compare(vector, mien.detect(photo(1))[0]).score > 0.99
    library.ignore(int(own))
    assert own not in library.embeddings()[0]


def test_a_rejected_photo_is_not_named_nor_are_its_edits(album, library):
    rejected, other = album.add("rejected.jpg", 0), album.add("other.jpg", 0)
    album.scan()
    library.reject(album.face("rejected.jpg").id)
    smaller = cv2.resize(cv2.imread(str(rejected), cv2.IMREAD_COLOR_RGB), (120, 120))
    rows = library.identify(rejected, rejected.read_bytes(), smaller, other)
    assert names(rows) == [None, None, None, "Ada"]
    library.assign([album.face("rejected.jpg").id], "Bea", only=True)
    assert names(library.identify(rejected)) == ["Bea"]


def test_a_rejected_appearance_in_a_video_is_not_named(album, library, collins, hopper):
    head = heads(collins, hopper)["hopper"]
    video = film(album.folder / "a.mp4", 1, lambda _: scene((head, 100)))
    assert names(library.identify(video)) == ["Bea"]
    album.scan()
    library.reject(album.face("a.mp4").id)
    assert names(library.identify(video)) == [None]
    assert library.blur(video, album.root / "b.mp4", keep="Bea")[0].shown == 0


def test_a_link_does_not_let_a_copy_replace_an_indexed_file(album):
    indexed = album.add("indexed.jpg", 2)
    album.scan()
    before = indexed.read_bytes()
    (album.root / "soft.jpg").symlink_to(indexed)
    (album.root / "folder").symlink_to(album.folder)
    for link in "soft.jpg", "folder/indexed.jpg":
        with pytest.raises(MienError, match="in the library"):
            album.library.identify(photo(3), out=album.root / link, force=True)
    assert indexed.read_bytes() == before


def test_what_was_skipped_is_in_the_result(album, library):
    album.add("good.jpg", 0)
    (album.folder / "bad.jpg").write_text("no")
    (album.folder / "bad.mp4").write_text("no")
    (album.folder / "gone.jpg").symlink_to("nowhere")
    rows = library.identify(album.folder, b"junk")
    assert names(rows) == ["Ada"]
    assert {one.path and one.path.name for one in rows.skipped} == {
        "bad.jpg",
        "bad.mp4",
        "gone.jpg",
        None,
    }


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
@pytest.mark.parametrize("name", ["pipe.jpg", "pipe.mp4"])
def test_a_pipe_is_refused_and_not_waited_for(album, name):
    os.mkfifo(pipe := album.root / name)
    for call in (
        lambda: album.library.identify(pipe),
        lambda: mien.verify(pipe, photo(0)),
        lambda: album.library.blur(pipe, album.root / f"copy-{name}"),
    ):
        with pytest.raises(UnreadableFileError, match="not a"):
            call()


def test_live_names_do_not_flicker_and_follow_the_library(library, collins, hopper):
    head, seen = heads(collins, hopper)["hopper"], []
    frames = (pasted(scene(), head, 100, 35, 50 * np.sin(n / 6)) for n in range(40))
    for number, (face,) in enumerate(library.track(frames)):
        seen.append((face.track, face.name))
        if number == 29:
            library.name("Bea", "Grace")
    assert seen[:30] == [(1, "Bea")] * 30
    assert seen[-1] == (1, "Grace")
