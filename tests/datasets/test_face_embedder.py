import pickle

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.base import clone
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from mien import MienError, NoFaceError, detect
from mien.datasets.face_embedder import FaceEmbedder
from mien.models.loading import load_model
from tests.support.drawn import photo


@pytest.fixture
def paths(tmp_path):
    for number in range(6):
        Image.fromarray(photo(number // 2, shot=number)).save(tmp_path / f"{number}.png")
    return sorted(tmp_path.glob("*.png"))


def test_every_form_of_photos_gives_the_embeddings_of_detect(paths):
    paths = paths[:2]
    expected = [detect(path)[0].embedding for path in paths]
    arrays = np.array([Image.open(path) for path in paths])
    names = list(map(str, paths))
    for X in paths, np.array(names), pd.DataFrame({"file": names}), arrays, arrays.astype(float):
        np.testing.assert_allclose(FaceEmbedder().transform(X), expected, atol=1e-6)


def test_it_goes_in_a_pipeline_that_is_cloned_and_pickled(paths):
    pipeline = pickle.loads(pickle.dumps(make_pipeline(FaceEmbedder(), KNeighborsClassifier(1))))
    assert cross_val_score(pipeline, paths, list("aabbcc"), cv=2).tolist() == [1, 1]
    table = clone(pipeline[0]).set_output(transform="pandas").fit_transform(paths[:1])
    assert list(table.columns[[0, -1]]) == ["faceembedder0", "faceembedder127"]


def test_crops_are_embedded_like_their_photos(collins):
    (face,) = detect(collins)
    x, y, width, height = map(round, face.box)
    arcface, tight = load_model().embedder.align(collins, face), collins[y:, x:][:height, :width]
    embedder = FaceEmbedder(aligned=True)
    assert (embedder.transform([arcface, tight]) @ face.embedding > (0.99, 0.8)).all()
    grey = tight[..., 1]
    flat = embedder.set_params(image_shape=grey.shape).transform(grey.reshape(1, -1) / 255)
    np.testing.assert_allclose(flat, embedder.transform([grey]), atol=1e-6)


def test_a_photo_without_a_face_is_never_made_up(paths):
    X = [paths[0], np.zeros((80, 80, 3), np.uint8)]
    with pytest.raises(NoFaceError, match="photo 1 of X"):
        FaceEmbedder().transform(X)
    rows = FaceEmbedder(missing="nan").transform(X)
    assert np.isnan(rows).all(axis=1).tolist() == [False, True]
    assert FaceEmbedder().transform([]).shape == (0, 128)
    with pytest.raises(MienError, match=r"Cannot read absent\.jpg"):
        FaceEmbedder().transform(["absent.jpg"])


@pytest.mark.parametrize("X", ["a.jpg", np.zeros((80, 80, 3)), np.zeros((2, 50))])
def test_one_photo_or_flat_rows_are_refused(X):
    with pytest.raises(ValueError, match="X is"):
        FaceEmbedder().transform(X)
