import os
import pickle

import cv2
import numpy as np
import pytest

from mien.media.video.reader import open_video
from mien.models.loading import load_model
from mien.tracking.tracks import find_tracks, join_parts, plan_parts, track_video
from tests.support.scenes import film, heads, pasted, scene


@pytest.fixture(scope="module")
def model():
    return load_model("sface")


@pytest.fixture(scope="module")
def faces(collins, hopper):
    return heads(collins, hopper)


def spans(result):
    return np.array([(track.start, track.end) for track in result.tracks])


def test_an_appearance_stays_whole_across_parts(model, faces, tmp_path):
    def frame_at(time):
        return scene((faces["collins"], 10 + 15 * time)) if 1.4 <= time < 9.2 else scene()

    path = film(tmp_path / "a.mp4", 10.5, frame_at)
    parts = pickle.loads(pickle.dumps(plan_parts(open_video(path))))
    results = pickle.loads(pickle.dumps([find_tracks(model, path, part) for part in parts]))
    assert len(parts) == 2
    for order in (results, results[::-1]):
        (track,) = join_parts(order, model.thresholds).tracks
        assert (track.start, track.end) == pytest.approx((1.4, 9.2), abs=0.1)
    assert track.box_at(7.1)[0] - track.box_at(2.1)[0] == pytest.approx(75, abs=4)
    assert np.linalg.norm(track.face.embedding) == pytest.approx(1, abs=1e-5)
    assert track.face.box == pytest.approx(track.box_at(track.moment), abs=1.5)
    assert track.portrait.startswith(b"\xff\xd8")


@pytest.mark.parametrize("dissolve", [0.01, 0.5])
def test_a_track_never_passes_to_a_face_in_the_same_place(model, faces, tmp_path, dissolve):
    def frame_at(time):
        share = np.clip(0.5 + (0.7 - abs(time - 2.2)) / dissolve, 0, 1)
        head = cv2.addWeighted(faces["collins"], 1 - share, faces["hopper"], share, 0)
        return scene((head, 100))

    result = track_video(model, film(tmp_path / "a.mp4", 4.4, frame_at))
    assert spans(result) == pytest.approx(np.array([[0, 1.5], [1.5, 2.9], [2.9, 4.4]]), abs=0.3)
    first, second, third = (track.face.embedding for track in result.tracks)
    assert first @ second < model.thresholds.verify < first @ third


def test_people_who_cross_keep_their_own_tracks(model, faces, tmp_path):
    def frame_at(time):
        return scene((faces["collins"], 70 * time), (faces["hopper"], 210 - 70 * time))

    tracks = track_video(model, film(tmp_path / "a.mp4", 3, frame_at)).tracks
    left = min((track for track in tracks if track.start == 0), key=lambda t: t.box_at(0)[0])
    for track in tracks:
        is_collins = track.embeddings @ left.face.embedding > model.thresholds.verify
        moves_right = track.box_at(track.end)[0] > track.box_at(track.start)[0]
        assert (is_collins == moves_right).all()
    assert sum(track.end == pytest.approx(3) for track in tracks) == 2


def test_a_person_who_turns_right_round_stays_one_track(model, faces, tmp_path):
    def frame_at(time):
        degrees = np.interp(time, (1, 4.5), (0, 360))
        return pasted(scene(), faces["collins"], 80 + 10 * time, 10, degrees)

    result = track_video(model, film(tmp_path / "a.mp4", 5.6, frame_at))
    assert spans(result) == pytest.approx(np.array([[0, 5.6]]), abs=0.1)


def test_a_person_who_is_passed_by_another_stays_one_track(model, faces, tmp_path):
    def frame_at(time):
        passing = np.interp(time, (0.5, 1.7, 2.7, 3.9), (320, 100, 100, -120))
        return pasted(pasted(scene(), faces["collins"], 100, 35), faces["hopper"], passing, 35)

    subject, other = track_video(model, film(tmp_path / "a.mp4", 4.4, frame_at)).tracks
    assert (subject.start, subject.end) == pytest.approx((0, 4.4), abs=0.1)
    assert model.thresholds.scores(subject.embeddings, other.face.embedding).max() < 0.4


def test_a_person_who_walks_out_and_back_appears_twice(model, faces, tmp_path):
    def frame_at(time):
        return pasted(scene(), faces["hopper"], 400 - 150 * abs(time - 2), 35)

    first, second = track_video(model, film(tmp_path / "a.mp4", 4, frame_at)).tracks
    assert first.end < 1.5 < 2.5 < second.start


def test_cuts_and_absences_end_a_track(model, faces, tmp_path):
    def frame_at(time):
        if time < 1:
            return scene((faces["hopper"], 100))
        return scene(seed=1) if 2 <= time < 3 else scene((faces["hopper"], 20), seed=1)

    result = track_video(model, film(tmp_path / "a.mp4", 4, frame_at))
    assert spans(result) == pytest.approx(np.array([[0, 1], [1, 2], [3, 4]]), abs=0.1)


def test_a_face_goes_on_when_the_rest_of_the_picture_changes(model, faces, tmp_path):
    def frame_at(time):
        return scene((faces["hopper"], 20), seed=int(time))

    result = track_video(model, film(tmp_path / "a.mp4", 3, frame_at))
    assert spans(result) == pytest.approx(np.array([[0, 3]]), abs=0.01)


def test_a_video_that_lies_on_its_side(model, faces, tmp_path):
    upright = scene((faces["collins"], 100))
    tracks = [
        track_video(model, film(tmp_path / "a.mp4", 1, lambda _, image=image: image)).tracks
        for image in (upright, np.rot90(upright))
    ]
    assert tracks[0][0].face.embedding @ tracks[1][0].face.embedding > 0.9


def test_a_truncated_video_gives_what_it_has(model, faces, tmp_path):
    def frame_at(time):
        return scene((faces["hopper"], 5 * time))

    path = film(tmp_path / "a.mp4", 16, frame_at, muxer_options={"movflags": "faststart"})
    os.truncate(path, path.stat().st_size // 5)
    result = track_video(model, path)
    assert spans(result) == pytest.approx(np.array([[0, 3]]), abs=0.5)
    assert result.warning.startswith(f"truncated: it ends after {result.tracks[0].end:.0f}")


def test_a_single_frame(model, faces, tmp_path):
    path = film(tmp_path / "a.mp4", 0.05, lambda _: scene((faces["hopper"], 100)))
    assert spans(track_video(model, path)) == pytest.approx(np.array([[0, 1 / 15]]), abs=1e-3)
