import pytest

from mien.datasets.labelled_faces import Place, aligned_crop, read_labelled
from mien.errors import MienError
from mien.media.photo.reader import as_photo
from mien.models.catalogue import choose_model
from mien.models.loading import load
from mien.models.pipeline.finder import find_faces
from tests.support.videos import write_video


def test_a_face_is_cut_again_from_its_frame_of_a_video(tmp_path, collins):
    choice = choose_model()
    (face,) = find_faces(load(choice), as_photo(collins))
    clip = write_video(tmp_path / "a.mp4", [collins * 0, collins * 0, collins, collins * 0])
    crop = aligned_crop(choice, Place(clip, face, moment=2 / 25))
    assert load(choice).embedder.embed([crop])[0] @ face.embedding > 0.8


def test_no_faces_at_all_is_an_error():
    with pytest.raises(MienError, match="no face in any"):
        read_labelled({}, choose_model())
