import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

import mien
from tests.support.drawn import photo


def test_every_kind_of_input_gives_the_same_face(collins, tmp_path):
    Image.fromarray(collins).save(tmp_path / "c.png")
    (face,) = mien.detect(collins)
    assert (len(face.box), face.landmarks.shape, type(face.score)) == (4, (5, 2), float)
    assert np.linalg.norm(face.embedding) == pytest.approx(1)
    opaque = np.dstack([collins, np.full((512, 512), 255, np.uint8)])
    for same in (
        str(tmp_path / "c.png"),
        Image.fromarray(collins),
        collins * np.uint16(257),
        collins / 255,
        opaque,
    ):
        (other,) = mien.detect(same)
        assert np.array_equal(other.embedding, face.embedding)


@pytest.mark.parametrize(
    "array",
    [np.full((9, 9), 200.0), np.full((9, 9), np.nan), np.zeros((3, 9, 9)), np.zeros((9, 9), int)],
)
def test_ambiguous_arrays_are_refused(array):
    with pytest.raises(mien.MienError, match="got"):
        mien.detect(array)


def test_verify_and_compare(collins, hopper):
    assert mien.verify(collins, photo(2, 0)).same is True
    assert not mien.verify(collins, hopper)
    (a,), (b,) = mien.detect(hopper), mien.detect(photo(1))
    assert mien.compare(a, b).same
    assert mien.compare(a.embedding * 3, b).score == pytest.approx(mien.compare(a, b).score)
    with pytest.raises(mien.MienError, match="one length"):
        mien.compare(a, [1, 2])


def test_no_face_is_never_a_match():
    blank = np.zeros((100, 100), np.uint8)
    assert mien.detect(blank) == []
    with pytest.raises(mien.NoFaceError):
        mien.verify(blank, blank)


def test_threads_get_the_same_answers():
    photos = [photo(person % 5, shot=person) for person in range(12)]
    with ThreadPoolExecutor(3) as pool:
        together = list(pool.map(mien.detect, photos))
    for image, (face,) in zip(photos, together, strict=True):
        assert np.array_equal(face.embedding, mien.detect(image)[0].embedding)


def test_a_script_needs_no_main_guard(album):
    album.add("a.jpg", 0)
    script = album.root / "script.py"
    script.write_text("import mien\nprint(mien.Library('new.mien').scan('photos', jobs=1).faces)")
    assert subprocess.check_output([sys.executable, script], cwd=album.root, text=True) == "1\n"
