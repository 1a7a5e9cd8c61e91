import cv2
import numpy as np
from PIL import Image

import mien
from tests.support.delivered import names, tree
from tests.support.edits import snapshot


def shown(path):
    """The top left pixel, which tells the photos of this test apart, and the size."""
    with Image.open(path) as image:
        return int(np.argmax(image.getpixel((0, 0)))), image.size


def framed(pixels, channel):
    wall = np.zeros((900, 900, 3), np.uint8)
    wall[..., channel] = 200
    side = len(pixels)
    wall[300 : 300 + side, 300 : 300 + side] = pixels
    return wall


def test_the_sharp_and_well_lit_photo_is_chosen_unless_the_user_chose(album, hopper):
    head = hopper[90:360, 130:400]
    album.save("blurred.jpg", framed(cv2.GaussianBlur(head, (0, 0), 2.5), 0))
    album.save("good.jpg", framed(head[:, ::-1], 1))
    album.save("burnt.jpg", np.roll(framed(cv2.convertScaleAbs(head, alpha=2.0), 2), 90, 1))
    album.save("small.jpg", framed(cv2.resize(head, (90, 90), interpolation=cv2.INTER_AREA), 0))
    album.scan()
    album.library.assign([face.id for face in album.library.faces()], "Grace/H")
    out = album.root / "out"
    (path,) = album.library.export(portraits=out).written
    channel, (width, height) = shown(path)
    assert (path.name, channel, round(width / height, 1)) == ("Grace_H.jpg", 1, 0.8)
    (face,) = mien.detect(path)
    assert abs(face.box[2] / album.face("good.jpg").box[2] - 1) < 0.1  # not resampled
    assert album.library.export(portraits=out).unchanged == [path]
    album.library.choose_cover(album.face("blurred.jpg").id)
    album.library.export(portraits=out)
    assert shown(path)[0] == 0


def test_a_sideways_face_is_stood_upright(album):
    album.save("a.jpg", np.rot90(snapshot(0)))
    album.scan()
    album.library.name(1, "Ada")
    (face,) = mien.detect(album.library.export(portraits=album.root / "out").written[0])
    assert face.landmarks[0, 1] + 15 < face.landmarks[3, 1]


def test_portraits_follow_names_and_spare_the_users_files(family):
    family.library.export(portraits=family.out)
    (family.out / "Bea.jpg").write_text("retouched")
    family.library.name("Ada", "Adele")
    result = family.library.export(portraits=family.out)
    assert (tree(family.out), names(result.skipped)) == (["Adele.jpg", "Bea.jpg"], ["Bea.jpg"])
    assert (family.out / "Bea.jpg").read_text() == "retouched"
    result = family.library.export(portraits=family.root / "2015", within=family.folder / "2015")
    assert (names(result.written), names(result.skipped)) == (["Adele.jpg"], ["Bea.jpg"])
