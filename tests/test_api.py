import dataclasses
import inspect
import io
import json
import subprocess
import sys
import typing
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pillow_heif
import pytest
from PIL import Image

import mien
from mien import methods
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


def test_a_heic_upload_needs_no_file(collins):
    upload = io.BytesIO()
    pillow_heif.from_pillow(Image.fromarray(collins)).save(upload)
    assert mien.verify(upload, upload.getvalue()).score > 0.99
    with pytest.raises(mien.MienError, match="Cannot read the image"):
        mien.detect(b"no photo")


def test_verify_says_which_pair_matched():
    result = mien.verify(photo(0, 1, 2), photo(1, 3, shot=5))
    first, second = json.loads(json.dumps(dataclasses.asdict(result)))["boxes"]
    assert (first[0] // 160, second[0] // 160) == (1, 0)


def test_boxes_alone_and_a_least_size():
    picture = np.zeros((320, 480, 3), np.uint8)
    picture[:, :320] = np.asarray(Image.fromarray(photo(0)).resize((320, 320)))
    picture[:160, 320:] = photo(1)
    large, small = mien.detect(picture)
    places = mien.detect(picture, embed=False)
    assert [place.box for place in places] == [large.box, small.box]
    assert len(mien.detect(picture, min_size=1.2 * small.box[3])) == 1
    with pytest.raises(mien.MienError, match="no embedding"):
        mien.match(places, [large])


def test_match_takes_faces_and_embeddings_in_any_form():
    known = [mien.detect(photo(person))[0] for person in (0, 1, 2)]
    faces = sorted(mien.detect(photo(1, 3, 0, shot=4)), key=lambda face: face.box)
    table = np.array([face.embedding for face in known])
    for rows in known, table, 5 * table.astype(np.float16), table.tolist(), iter(known):
        matches = mien.match(faces, rows)
        assert [found.index for found in matches] == [1, None, 0]
        assert [bool(found) for found in matches] == [m.score >= m.threshold for m in matches]
    for one in faces[2], faces[2].embedding, faces[2].embedding.tolist():
        assert [found.index for found in mien.match(one, table)] == [0]
    assert mien.match([], table) == []
    assert [found.index for found in mien.match(faces, [])] == [None] * 3


def test_the_threshold_of_match_rises_with_the_number_of_people():
    known = np.random.default_rng(0).normal(size=(3000, 128))
    few, many = (mien.match(known[5], known[:count])[0] for count in (10, 3000))
    assert few.index == many.index == 5
    assert few.threshold < many.threshold


@pytest.mark.parametrize(
    ("known", "reason"),
    [
        (np.ones((3, 512)), "another network"),
        (np.zeros((3, 128)), "all zeros"),
        (np.full((3, 128), np.nan), "not finite"),
        ([np.ones(128), np.ones(5)], "one length"),
        (np.ones((9, 9, 3)), "shape"),
        ({"Ada": np.ones(128)}, "Give faces"),
    ],
)
def test_match_refuses_what_is_no_embedding(known, reason):
    with pytest.raises(mien.MienError, match=reason):
        mien.match(np.ones(128), known)


def test_results_turn_into_json():
    (face,) = mien.detect(photo(0))
    stored = json.loads(json.dumps(mien.jsonable([face, mien.verify(photo(0), photo(1))])))
    assert stored[0]["box"] == list(face.box)
    assert stored[1]["same"] is False
    assert mien.match(stored[0]["embedding"], [face])[0].index == 0


def public_calls():
    for package in mien, methods:
        for name in package.__all__:
            yield name, (thing := getattr(package, name))
            if inspect.isclass(thing):
                for part, member in inspect.getmembers(thing):
                    member = member.fget if isinstance(member, property) else member
                    is_ours = getattr(member, "__module__", "") or ""
                    if inspect.isfunction(member) and is_ours.startswith("mien"):
                        yield f"{name}.{part}", member


def test_every_public_annotation_can_be_resolved():
    unresolved = {}
    for name, thing in public_calls():
        try:
            if callable(thing):
                typing.get_type_hints(thing)
        except (NameError, TypeError, AttributeError) as error:
            unresolved[name] = str(error)
    assert unresolved == {}
    assert typing.get_type_hints(mien.Library.track)["rate"] is float


def test_annotations_do_not_slow_the_opening_of_a_library(tmp_path):
    code = "import sys, mien; mien.Library(sys.argv[1]).close(); print('cv2' in sys.modules)"
    command = [sys.executable, "-c", code, tmp_path / "a.mien"]
    assert subprocess.check_output(command, text=True) == "False\n"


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
