from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

from benchmarks.scores import bcubed
from mien.media.photo.reader import as_photo
from mien.models.classic.drawing import draw_faces
from mien.models.loading import load_model
from mien.models.pipeline.finder import detect_upright, find_faces
from mien.people.grouping import Faces, group_faces

COLLINS_EYES = np.array([(204, 101), (247, 104)])


@pytest.fixture(scope="module")
def model():
    return load_model("classic")


def main_face(model, image):
    return find_faces(model, as_photo(np.ascontiguousarray(image)))[0]


@pytest.mark.parametrize("degrees", [0, -15, 15])
def test_the_eyes_are_found_on_a_tilted_head(model, collins, degrees):
    turn = cv2.getRotationMatrix2D((225, 120), degrees, 1)
    face = main_face(model, cv2.warpAffine(collins, turn, (512, 512)))
    assert abs(face.landmarks[:2] - (COLLINS_EYES @ turn[:, :2].T + turn[:, 2])).max() < 6


def test_a_face_may_fill_the_frame(model, collins):
    (face,) = detect_upright(model.detector, collins[62:180, 178:272].copy(), 18)
    assert abs(face.landmarks[:2] + np.array([178, 62]) - COLLINS_EYES).max() < 6


def test_one_person_matches_across_changes_and_another_does_not(model, collins, hopper):
    face = main_face(model, collins)
    assert face.embedding.dtype == np.float32
    assert np.linalg.norm(face.embedding) == pytest.approx(1)
    for changed in (collins[:, ::-1], collins // 4, np.rot90(collins), collins[::2, ::2]):
        score = model.thresholds.scores(face.embedding, main_face(model, changed).embedding)
        assert score > model.thresholds.identify
    score = model.thresholds.scores(face.embedding, main_face(model, hopper).embedding)
    assert score < model.thresholds.verify


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (17, 17), (200, 300)])
def test_blank_and_random_pictures_show_no_face(model, shape):
    noise = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    for image in (noise, np.zeros_like(noise)):
        assert detect_upright(model.detector, image, 10) == []


def test_threads_do_not_disturb_each_other(model, collins, hopper):
    images = [collins[:256, 100:356], hopper[::2, ::2]] * 4
    expected = [main_face(model, image).embedding for image in images[:2]] * 4
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda image: main_face(model, image).embedding, images))
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_a_blank_crop_has_a_finite_vector(model):
    assert np.isfinite(model.embedder.embed([np.zeros((64, 64, 3), np.uint8)])).all()


def test_the_drawn_faces_never_change():
    """Stored vectors depend on them: a change needs a new model identity."""
    assert draw_faces(5).mean(axis=(1, 2)) == pytest.approx(
        [97.25, 140.63, 127.14, 72.24, 105.63], abs=0.05
    )


def test_posed_photos_are_grouped_by_person(model, data):
    orl = np.load(data / "aligned/orl_112x92.npz")
    faces = [main_face(model, image) for image in orl["images"][:150]]
    vectors, quality = np.array([f.embedding for f in faces]), np.array([f.quality for f in faces])
    groups = group_faces(Faces(vectors, quality), model.thresholds).groups
    assert bcubed(orl["labels"][:150].tolist(), [g if g >= 0 else None for g in groups])[2] > 0.85
