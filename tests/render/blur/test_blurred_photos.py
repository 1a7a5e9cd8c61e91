import io
import json
import os

import cv2
import numpy as np
import pytest
from PIL import Image, ImageCms

import mien
from mien import blur
from mien.errors import MienError, UnreadableFileError
from mien.media.photo.reader import as_photo
from mien.models.loading import load_model
from mien.models.pipeline.finder import embed_faces
from mien.render.blur.covering import Cover, paint
from tests.support.drawn import photo


def save(path, pixels, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, **options)
    return path


def pixels_of(path):
    return as_photo(path).pixels()


@pytest.mark.parametrize("style", ["blur", "mosaic", "box"])
@pytest.mark.parametrize("scale", [0.3, 2])
def test_no_style_can_be_recognised_at_any_size(collins, tmp_path, style, scale):
    image = cv2.resize(
        collins[:300, 80:380], None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA
    )
    (face,) = mien.detect(image)
    (copy,) = blur(image, tmp_path / "a.png", style=style)
    assert (copy.path, copy.hidden, copy.shown) == (None, 1, 0)
    hidden = pixels_of(copy.out)
    (in_its_place,) = embed_faces(load_model("sface"), hidden, [face])
    assert not mien.compare(face, in_its_place)
    assert (hidden == image).all(axis=2).mean() > 0.6
    x, y, width, height = face.box
    assert hidden[y : y + height, x : x + width].any() == (style != "box")


def test_small_turned_and_half_covered_faces_are_hidden(hopper, tmp_path):
    head = photo(1)
    covered = head.copy()
    covered[:, :80] = (90, 60, 120)
    small = np.full_like(head, 128)
    small[66:94, 66:94] = cv2.resize(head, (28, 28), interpolation=cv2.INTER_AREA)
    leaning = cv2.warpAffine(head, cv2.getRotationMatrix2D((80, 80), 135, 1), (160, 160))
    tiles = [head, np.rot90(head), np.rot90(head, 2), leaning, covered, small]
    (copy,) = blur(np.hstack(tiles).clip(1), tmp_path / "a.png", style="box")
    for number, tile in enumerate(np.hsplit(pixels_of(copy.out), len(tiles))):
        assert not tile[76:86, 80:85].any(), number


def test_a_copy_is_upright_keeps_its_colours_and_holds_nothing_else(tmp_path):
    exif = Image.Exif()
    exif[0x0112], exif[0x013B] = 6, "Secret Name"
    exif.get_ifd(0x8825)[1] = "N"
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    stored = Image.fromarray(np.rot90(photo(0, 1)))
    source = tmp_path / "a.jpg"
    stored.save(source, "MPO", save_all=True, append_images=[stored], exif=exif,
                icc_profile=profile, xmp=b"<x>Secret Name</x>", comment="Secret Name")  # fmt: skip
    source.write_bytes(source.read_bytes() + b"\0\0\0\x18ftypmp42 Secret motion")
    (copy,) = blur(source, tmp_path / "b.jpg")
    content = copy.out.read_bytes()
    with Image.open(copy.out) as written:
        assert (written.size, written.format, dict(written.getexif())) == ((320, 160), "JPEG", {})
        assert written.info["icc_profile"] == profile
    assert b"Secret" not in content
    assert content.count(b"\xff\xd8\xff") == 1


def test_a_folder_keeps_its_names_and_lists_what_has_no_copy(tmp_path):
    event = tmp_path / "event"
    for name in "a.JPG", "a.png", "day 2/a.webp", "b.jpg":
        save(event / name, photo(2), **({"format": "JPEG"} if name == "a.JPG" else {}))
    save(event / "b.jp2", photo(2))
    (event / "broken.jpg").write_text("no")
    (event / "layers.psd").write_text("no")
    for force in False, True:  # the second run must not take the first one's copies for inputs
        rows = blur(event, event / "public", force=force)
        assert {
            row.path.relative_to(event).as_posix(): row.out
            and row.out.relative_to(event / "public").as_posix()
            for row in rows
        } == {
            "a.JPG": "a.JPG",
            "a.png": "a.png",
            "day 2/a.webp": "day 2/a.webp",
            "b.jpg": "b.jpg",
            "b.jp2": "b (2).jpg",
            "broken.jpg": None,
            "layers.psd": None,
        }
    assert all(bool(row.problem) != bool(row.out and row.out.exists()) for row in rows)
    assert not (event / "public/broken.jpg").exists()


def test_no_input_is_ever_replaced(tmp_path):
    first, second = (save(tmp_path / "in" / name, photo(2)) for name in ("a.jpg", "b.jpg"))
    (tmp_path / "out").mkdir()
    (tmp_path / "out/b.jpg").symlink_to(first)
    before = first.read_bytes()
    for files, out, options in [
        (first, first, {}),
        (first.parent, first.parent, {}),
        ([first, second], first.parent, {}),
        ([first, second], tmp_path / "out", {}),
        (second, tmp_path / "c.jpg", {"sheet": second}),
    ]:
        with pytest.raises(MienError, match="never overwrites"):
            blur(files, out, force=True, **options)
    assert first.read_bytes() == before
    assert os.listdir(tmp_path / "out") == ["b.jpg"]  # noqa: PTH208
    with pytest.raises(MienError, match="already exists"):
        blur(first, second)


@pytest.mark.parametrize(
    ("out", "options", "reason"),
    [
        ("b.mp4", {}, "photo's name ends in"),
        ("b.jpg", {"style": "paint"}, "blur, mosaic or box"),
        ("b.jpg", {"model": "classic"}, "needs the sface model"),
        ("b.jpg", {"sheet": "sheet.doc"}, "sheet's name"),
    ],
)
def test_mistakes_are_refused_before_any_work(tmp_path, out, options, reason):
    with pytest.raises(MienError, match=reason):
        blur(save(tmp_path / "a.jpg", photo(2)), tmp_path / out, **options)
    assert not (tmp_path / out).exists()


def test_an_animation_says_that_only_its_first_frame_is_copied(tmp_path):
    source = save(
        tmp_path / "a.gif", photo(0), save_all=True, append_images=[Image.fromarray(photo(1))]
    )
    (copy,) = blur(source, tmp_path / "b.gif")
    with Image.open(copy.out) as written:
        assert written.n_frames == 1
    assert "only the first" in copy.problem


@pytest.mark.parametrize("shape", [(1, 1), (2, 9000), (9000, 90)])
def test_a_picture_of_any_shape_gets_its_copy(tmp_path, shape):
    (copy,) = blur(np.full(shape, 90, np.uint8), tmp_path / "a.png")
    assert (copy.hidden, pixels_of(copy.out).shape) == (0, (*shape, 3))


def test_an_upload_is_blurred_and_junk_is_an_error(tmp_path):
    upload = io.BytesIO(save(tmp_path / "a.png", photo(0)).read_bytes())
    assert blur(upload, tmp_path / "b.jpg")[0].hidden == 1
    with pytest.raises(UnreadableFileError, match="Cannot read the image"):
        blur(b"junk", tmp_path / "c.jpg")


def test_a_file_that_is_edited_after_its_search_gets_no_copy(tmp_path):
    source = save(tmp_path / "in/a.png", photo(0))
    (row,) = blur(source.parent, tmp_path / "out", progress=lambda *_: save(source, photo(2, 0)))
    assert (row.out, row.problem) == (None, "it changed while it was being read")


def test_a_visible_face_is_spared_margins_but_not_a_hidden_face():
    original = np.full((100, 200, 3), 200, np.uint8)
    visible, beside, mouth = (20, 20, 60, 60), (75, 20, 60, 60), (40, 55, 20, 20)
    covers = [Cover(beside, True), Cover(mouth, False)]
    paint(pixels := original.copy(), (200, 100), covers, [visible], "box")
    assert pixels[50, 22:71].all() and pixels[65, 40:60].all()
    assert not pixels[20:80, 75:135].any()


def test_the_command_needs_no_library(album):
    source = album.add("a.jpg", 0, 1)
    album.library.close()
    album.library.path.unlink()
    (row,) = album.json("blur", source, "-o", album.root / "b.jpg")
    assert (
        row.items()
        >= {"path": str(source), "out": str(album.root / "b.jpg"), "hidden": 2, "shown": 0}.items()
    )
    assert not album.library.path.exists()


def test_marked_faces_of_wider_are_covered(data, tmp_path):
    marked, covered = json.loads((data / "wider/boxes.json").read_text()), []
    for name in sorted(marked)[::8]:
        (copy,) = blur(data / "wider" / name, tmp_path / f"{name}.bmp", style="box")
        black = ~pixels_of(copy.out).any(axis=2)
        covered += [
            black[y : y + h, x : x + w].mean() for x, y, w, h in marked[name] if max(w, h) >= 24
        ]
    assert np.mean(np.array(covered) > 0.8) >= 0.98
