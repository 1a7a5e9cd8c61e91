import pickle

import cv2
import numpy as np
import pytest

from mien.api import match, track
from mien.errors import MienError
from mien.models.loading import load_model
from mien.tracking.live import _Arrived, _Stream
from tests.support.scenes import heads, pasted, scene


@pytest.fixture(scope="module")
def faces(collins, hopper):
    return heads(collins, hopper)


def ids(frames, **options):
    return [[face.track for face in faces] for faces in track(frames, **options)]


def test_each_frame_is_answered_before_the_next_is_read(faces):
    buffer, read = scene(), []

    def camera():
        for number in range(20):
            read.append(number)
            buffer[:] = scene((faces["collins"], 20 + 5 * number))  # as drivers reuse theirs
            yield buffer

    lefts = []
    for number, (face,) in enumerate(track(camera())):
        assert (read[-1], face.track, face.name) == (number, 1, None)
        lefts.append(face.box[0] - 5 * number)
    assert np.ptp(lefts) < 8
    assert match(face, [face.embedding])[0].index == 0


def test_people_who_cross_keep_their_ids(faces):
    frames = [
        pasted(pasted(scene(), faces["collins"], 4 * n, 35), faces["hopper"], 210 - 4 * n, 35)
        for n in range(53)
    ]
    first, *_, last = found = list(track(frames))
    assert {face.track for faces in found for face in faces} == {1, 2}
    assert (first[0].box[0] < first[1].box[0]) == (last[0].box[0] > last[1].box[0])


def test_an_id_is_never_passed_on_and_comes_back(faces):
    shown = [faces["collins"]] * 7 + [faces["hopper"]] * 7 + [None] * 7 + [faces["collins"]] * 9
    found = ids(scene() if head is None else scene((head, 100)) for head in shown)
    assert found[:21] == [[1]] * 7 + [[2]] * 7 + [[]] * 7
    assert found[-4:] == [[1]] * 4


def test_an_id_lasts_through_a_full_turn(faces):
    found = ids(pasted(scene(), faces["hopper"], 100, 35, degrees) for degrees in range(0, 380, 6))
    assert found[0] == found[-1] == [1]
    assert {track for frame in found for track in frame} == {1}


def test_frames_may_change_their_size_and_form(faces):
    frame = scene((faces["hopper"], 100))
    jpeg = cv2.imencode(".jpg", frame[..., ::-1])[1].tobytes()
    assert ids([frame, cv2.resize(frame, None, fx=2, fy=2), frame[..., 1], jpeg]) == [[1]] * 4


def test_memory_does_not_grow_with_time(faces):
    stream, sizes = _Stream(load_model("sface"), None), []
    for number in range(60):
        (face,) = stream.take(_Arrived(number, scene((faces["hopper"], 100))))
        sizes.append(len(pickle.dumps([stream._in_view, stream._lost])))
    assert face.track == 1
    assert sizes[-1] < 1.05 * sizes[30]


@pytest.mark.parametrize("frames", ["clip.mp4", scene(), 0])
def test_what_is_no_stream_is_refused_at_once(frames):
    with pytest.raises(MienError, match="list or a generator"):
        track(frames)
