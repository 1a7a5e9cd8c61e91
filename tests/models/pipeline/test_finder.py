import cv2
import numpy as np
import pytest

from mien.errors import MienError
from mien.media.images import iou
from mien.media.photo.reader import as_photo, open_photo
from mien.models import downloads
from mien.models.base import GOOD_QUALITY
from mien.models.catalogue import published_file
from mien.models.loading import load_model
from mien.models.pipeline.finder import View, detect_faces, find_face_in, find_faces
from mien.models.pipeline.noise import repaired
from mien.models.pipeline.quality import rate_quality
from mien.models.runtime.graphs import load_float_graph
from tests.support.drawn import photo
from tests.support.photos import encode


def faces_of(image):
    return find_faces(load_model(), as_photo(image))


def pasted(size, face_height, at):
    """Collins, whose face is about half as high as her portrait, on a plain wall."""
    canvas = np.full((size[1], size[0], 3), 120, np.uint8)
    side = 2 * face_height
    canvas[at[1] : at[1] + side, at[0] : at[0] + side] = cv2.resize(
        photo(0), (side, side), interpolation=cv2.INTER_AREA
    )
    return open_photo(encode(canvas))


def test_agrees_with_opencvs_own_pipeline(collins, tmp_path):
    for file in downloads.YUNET, downloads.SFACE:
        (tmp_path / file.name).write_bytes(
            load_float_graph(published_file(file, None)).SerializeToString()
        )
    bgr = cv2.resize(collins[..., ::-1], (640, 640))
    _, (theirs, *_) = cv2.FaceDetectorYN.create(
        str(tmp_path / downloads.YUNET.name), "", (640, 640)
    ).detect(bgr)
    recogniser = cv2.FaceRecognizerSF.create(str(tmp_path / downloads.SFACE.name), "")
    (ours,) = faces_of(bgr[..., ::-1])
    assert iou(ours.box, theirs[:4]) > 0.85
    assert np.abs(ours.landmarks.ravel() - theirs[4:14]).max() < 8
    theirs[4:14] = ours.landmarks.ravel()
    vector = recogniser.feature(recogniser.alignCrop(bgr, theirs))[0]
    assert ours.embedding @ vector / np.linalg.norm(vector) > 0.99


@pytest.mark.parametrize(
    ("size", "face_height", "at"),
    [
        ((4000, 3000), 75, (3000, 200)),
        ((640, 480), 12, (300, 200)),
        ((2000, 1500), 700, (100, 50)),
        ((16000, 5000), 100, (8480, 2000)),  # on the seam between two tiles
    ],
)
def test_faces_of_every_size_are_found_once(size, face_height, at):
    (face,) = faces_of(pasted(size, face_height, at))
    x, y, width, height = face.box
    assert (x + width / 2, y + height / 2) == pytest.approx(
        np.add(at, face_height), abs=face_height / 3
    )


@pytest.mark.parametrize("side", [64, 250, 1500])
def test_a_face_that_fills_the_frame(collins, side):
    (whole,) = faces_of(collins)
    x, y, width, height = whole.box
    (face,) = faces_of(
        cv2.resize(collins[y : y + height, x : x + width], (side * width // height, side))
    )
    assert face.embedding @ whole.embedding > 0.7


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_print_lying_any_way_up(collins, turns):
    (upright,) = faces_of(collins[:400])
    (face,) = faces_of(np.rot90(collins[:400], turns))
    assert face.embedding @ upright.embedding > 0.95
    mask = np.zeros((400, 512), np.uint8)
    x, y, width, height = upright.box
    mask[y : y + height, x : x + width] = 1
    assert iou(face.box, cv2.boundingRect(np.rot90(mask, turns).copy())) > 0.9


@pytest.mark.parametrize("side", [160, 300])
@pytest.mark.parametrize("turns", [1, 2, 3])
@pytest.mark.parametrize("person", [1, 2])
def test_a_turned_face_beside_an_upright_one_is_recognised(person, turns, side):
    page = np.full((480, 640, 3), 120, np.uint8)
    page[40:200, 40:200] = photo(0)
    page[100 : 100 + side, 300 : 300 + side] = np.rot90(
        cv2.resize(photo(person), (side, side)), turns
    )
    upright, turned = sorted(faces_of(page), key=lambda face: face.box[0])
    assert upright.embedding @ faces_of(photo(0))[0].embedding > 0.9
    assert turned.embedding @ faces_of(photo(person))[0].embedding > 0.85


@pytest.mark.parametrize("degrees", [135, 225])
def test_most_faces_between_two_turns_are_recognised(data, degrees):
    turn = cv2.getRotationMatrix2D((125, 125), degrees, 1)
    recognised = 0
    for path in sorted((data / "lfw").glob("*/*.jpg"))[::180]:
        image = open_photo(path).pixels()
        own = faces_of(image)[0].embedding
        found = faces_of(cv2.warpAffine(image, turn, (250, 250)))
        recognised += any(face.embedding @ own > 0.6 for face in found)
    assert recognised >= 12  # of 20; quarter turns alone recognise hardly any


def test_one_clear_face_leads_to_the_small_ones_of_a_sideways_print():
    print_ = np.full((900, 1200, 3), 120, np.uint8)
    print_[100:300, 100:300] = cv2.resize(photo(0), (200, 200))
    print_[600:670, 900:970] = cv2.resize(photo(1), (70, 70), interpolation=cv2.INTER_AREA)
    assert len(faces_of(np.rot90(print_))) == 2


@pytest.mark.parametrize("side", [150, 400])
def test_a_face_in_deep_shadow_is_found(collins, side):
    night = np.full((750, 1000, 3), 15, np.uint8)
    night[200 : 200 + side, 500 : 500 + side] = cv2.resize(collins, (side, side)) // 7
    assert len(faces_of(night)) == 1


@pytest.mark.parametrize("format", ["JPEG", "HEIF"])
def test_a_small_sharp_face_is_embedded_from_the_full_size_picture(format):
    canvas = np.full((2200, 2200, 3), 120, np.uint8)
    canvas[950:1110, 1450:1610] = photo(0)
    options = {"tile_size": 512} if format == "HEIF" else {}
    view = View.of(open_photo(encode(canvas, format, 6, quality=95, **options)))
    (alone,), (fine,) = faces_of(photo(0)), find_faces(load_model(), view)
    (coarse,) = faces_of(view.pixels)
    assert view.scale == 0.5
    assert fine.embedding @ alone.embedding > coarse.embedding @ alone.embedding + 0.03


def test_min_size_both_seeks_smaller_faces_and_drops_them():
    model, crowd = load_model(), pasted((3000, 2000), 16, (500, 500))
    assert detect_faces(model, crowd) == []
    (face,) = detect_faces(model, crowd, min_size=12)
    assert find_faces(model, crowd, min_size=12)[0].box == face.box
    assert detect_faces(model, as_photo(photo(0)), min_size=120) == []
    with pytest.raises(MienError, match="min_size"):
        detect_faces(model, crowd, min_size=0)


def test_clean_photos_are_not_touched(collins, hopper):
    for image in collins, hopper, cv2.resize(hopper, (128, 128)), np.zeros((3, 3, 3), np.uint8):
        assert repaired(image) is image


@pytest.mark.parametrize("damage", ["noise", "dead", "salt"])
def test_damaged_photos_are_repaired(collins, damage):
    random = np.random.default_rng(0)
    specks = random.random((512, 512, 1)) < 0.08
    spoilt = {
        "noise": collins + random.normal(0, 40, collins.shape),
        "dead": np.where(specks, 0, collins),
        "salt": np.where(specks, 255, collins),
    }[damage]
    face = faces_of(spoilt.clip(0, 255).astype(np.uint8))[0]
    assert face.embedding @ faces_of(collins)[0].embedding > (0.65 if damage == "noise" else 0.9)


def test_tiny_and_blurred_faces_are_poor(collins):
    assert faces_of(collins)[0].quality > 0.7
    for image in cv2.resize(collins, (100, 100)), cv2.GaussianBlur(collins, (0, 0), 5):
        assert faces_of(image)[0].quality < GOOD_QUALITY


@pytest.mark.parametrize("shape", [(1, 1), (1, 3000), (3000, 2), (17, 17)])
def test_degenerate_images_have_no_faces(shape):
    assert faces_of(np.zeros(shape, np.uint8)) == []


def test_looking_harder_inside_a_box():
    view = View.of(pasted((1000, 3000), 30, (500, 500)))
    assert find_face_in(load_model(), view, (515, 512, 30, 36)).score > 0.8
    assert find_face_in(load_model(), view, (100, 100, 30, 36)) is None


def test_a_box_around_a_sideways_face_gives_its_true_embedding():
    (upright,) = faces_of(photo(0))
    face = find_face_in(load_model(), View.of(as_photo(np.rot90(photo(0)))), (40, 45, 75, 70))
    assert face.embedding @ upright.embedding > 0.9


def test_a_nearly_black_face_is_too_poor_to_link_people(collins):
    (face,) = faces_of(collins)
    crop = load_model().embedder.align(collins, face)
    assert rate_quality(face, crop // 12) < GOOD_QUALITY < rate_quality(face, crop // 3)
