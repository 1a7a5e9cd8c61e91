import os
import shutil

import cv2
import numpy as np
import pytest

from benchmarks.suites.methods.tracker import CLIPS
from benchmarks.suites.videos.video import subject_row
from mien import Library, MienError
from mien.library.recognise.gallery import KnownPeople
from mien.library.scan import videos
from mien.media.video.reader import open_video
from mien.models.base import Face
from mien.models.thresholds import SFACE_THRESHOLDS
from mien.people.gallery import Gallery
from mien.tracking import tracks
from tests.support.drawn import photo
from tests.support.scenes import film, heads, scene


@pytest.fixture(scope="module")
def clip(tmp_path_factory, collins, hopper):
    """Collins until 2 s, Hopper from 1 s to 3.5 s, and Collins again from 4 s."""
    faces = heads(collins, hopper)

    def frame_at(time):
        placed = [(faces["collins"], 10 + time)] * (not 2 <= time < 4)
        return scene(*placed, *[(faces["hopper"], 190)] * (1 <= time < 3.5))

    path = tmp_path_factory.mktemp("videos") / "clip.mp4"
    tags = {"creation_time": "2019-03-04T12:00:00Z"}
    return film(path, 5, frame_at, tags=tags, muxer_options={"movflags": "faststart"})


@pytest.fixture
def library(tmp_path, collins, hopper):
    with Library(tmp_path / "library.mien") as library:
        library.enroll({"Collins": [collins], "Hopper": [hopper]}, jobs=1)
        yield library


def spans(found):
    (file,) = found
    return np.array(file.spans)


def test_people_are_found_with_their_times(library, clip):
    library.scan(clip, jobs=1)
    assert spans(library.find("Collins")) == pytest.approx(np.array([[0, 2], [4, 5]]), abs=0.1)
    assert spans(library.find("Collins", "Hopper")) == pytest.approx(np.array([[1, 2]]), abs=0.1)
    assert library.find("Hopper", since="2019-03", until="2019-03") == library.find("Hopper")
    assert library.scan(jobs=1).read == 0


def test_a_track_is_corrected_like_any_face(library, clip):
    library.scan(clip, jobs=1)
    last = max(library.faces(clip), key=lambda face: face.start)
    library.reject(last.id)
    library.scan(jobs=1)
    assert spans(library.find("Collins")) == pytest.approx(np.array([[0, 2]]), abs=0.1)


def test_identify_draws_a_copy_and_stores_nothing(library, clip, tmp_path):
    rows = library.identify(clip, out=tmp_path / "named.mp4")
    assert [(row.name, round(row.start)) for row in rows] == [
        ("Collins", 0),
        ("Hopper", 1),
        ("Collins", 4),
    ]
    assert len(list(open_video(tmp_path / "named.mp4").frames())) == 75
    assert library.find("Collins") == []
    with pytest.raises(MienError, match="is the input"):
        library.identify(clip, out=clip, force=True)


def test_broken_videos_give_what_they_can(library, clip, tmp_path, caplog):
    cut_off = shutil.copy(clip, tmp_path / "cut.mp4")
    os.truncate(cut_off, clip.stat().st_size // 2)
    (tmp_path / "junk.mp4").write_text("no video")
    report = library.scan(tmp_path, jobs=1)
    assert [skip.path.name for skip in report.skipped if "not a video" in skip.reason] == [
        "junk.mp4"
    ]
    assert spans(library.find("Hopper"))[0, 0] == pytest.approx(1, abs=0.1)
    assert "truncated" in caplog.text + repr(report.skipped)


@pytest.mark.parametrize("name", CLIPS)
def test_the_subject_of_a_hard_video_is_one_person(data, tmp_path, name):
    people, _, share = subject_row(data / "tracking" / name / "video.mp4", tmp_path)
    assert people == 1
    assert share >= 0.85


def test_of_two_look_alikes_in_view_together_only_the_likelier_is_named():
    person, *others = np.eye(3, dtype=np.float32)
    gallery = Gallery(person[None], np.array([1]), SFACE_THRESHOLDS)
    known = KnownPeople(gallery, {1: "Ada"})
    faces = [
        Face((0, 0, 1, 1), None, 1, cosine * person + np.sqrt(1 - cosine**2) * other, 1, "sface")
        for cosine, other in zip((0.5, 0.58), others, strict=True)
    ]
    assert [match.person for match in known.match_in_video(faces, [(0, 3), (1, 4)])] == [None, 1]
    assert [match.person for match in known.match_in_video(faces, [(0, 3), (3, 4)])] == [1, 1]
    assert known.match_in_video([], []) == []


def test_a_part_that_failed_is_listed_and_searched_by_the_next_scan(album, clip, monkeypatch):
    monkeypatch.setattr(tracks, "_SHORTEST_PART", 2.0)
    shutil.copy(clip, album.folder)

    def failing(model, path, part):
        if part.start > 0:
            raise OSError(5, "Input/output error")
        return tracks.find_tracks(model, path, part)

    with monkeypatch.context() as patch:
        patch.setattr(videos, "find_tracks", failing)
        (skipped,) = album.scan().skipped
    assert "only partly read" in skipped.reason and "input/output error" in skipped.reason
    first = min(album.library.faces(), key=lambda face: face.start)
    album.library.assign(first.id, "Collins")
    report = album.scan()
    assert (report.read, report.skipped, album.scan().read) == (1, [], 0)
    assert spans(album.library.find("Collins"))[-1, 1] == pytest.approx(5, abs=0.1)
    assert album.library.faces(person="Collins")[0].confirmed
    (boxes,) = album.library._store.column("SELECT boxes FROM track_paths WHERE face = ?", first.id)
    assert np.frombuffer(boxes, "<f4").reshape(-1, 5)[0, :2] == pytest.approx(
        (0, first.box[0]), abs=8
    )


def test_a_video_that_is_encoded_anew_keeps_what_was_said(album):
    head = photo(0)[25:135, 25:135]
    film(album.folder / "clip.mp4", 1, lambda _: scene((head, 100)))
    album.scan()
    album.library.ignore(album.face("clip.mp4").id)
    film(album.folder / "large.mp4", 1, lambda _: cv2.resize(scene((head, 100)), (480, 270)))
    report = album.scan()
    assert (report.read, report.faces) == (1, 0)
