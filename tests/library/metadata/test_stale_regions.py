"""Regions that an editor copied into a cropped picture name no one."""

import numpy as np
import pytest
from PIL import Image

from tests.support.drawn import photo
from tests.support.tags import area, measured_on, mwg, packet

NAMES = ("Ada", "Bea", "Cy")
GROUP = np.pad(photo(0, 1, 2), ((0, 80), (0, 160), (0, 0)), constant_values=128)  # 640 x 240


def regions(names=NAMES, width=640, height=240):
    """For faces 160 pixels apart, in a picture of this size; the stated size is the group's."""
    boxes = (
        area(name, (80 + 160 * place) / width, 80 / height, 80 / width, 96 / height)
        for place, name in enumerate(names)
    )
    return measured_on(640, 240, mwg(*boxes))


@pytest.mark.parametrize("has_original", [True, False])
@pytest.mark.parametrize(
    "crop", [np.s_[:, 160:], np.s_[:180, 160:]], ids=["narrower", "same shape"]
)
def test_a_crop_that_kept_its_regions(album, shown, crop, has_original):
    if has_original:
        album.save("original.jpg", GROUP, xmp=packet(regions()))
    path = album.save("crop.jpg", GROUP[crop], xmp=packet(regions()))
    (skipped,) = album.scan().skipped
    assert skipped.path == path and "cropped" in skipped.reason
    names = [name and name.rstrip("?") for name in shown("crop.jpg")]
    assert names == (["Bea", "Cy"] if has_original else [None, None])


def test_a_crop_whose_editor_moved_the_regions_but_not_their_size(album, shown):
    album.save("crop.jpg", GROUP[:, 160:], xmp=packet(regions(NAMES[1:], width=480)))
    assert album.scan().skipped == [] and shown("crop.jpg") == ["Bea", "Cy"]


def test_a_resized_copy_keeps_every_name(album, shown):
    smaller = np.asarray(Image.fromarray(GROUP).resize((480, 180)))
    album.save("small.jpg", smaller, xmp=packet(regions([*NAMES, "Hidden"])))
    assert album.scan().skipped == [] and shown("small.jpg") == [*NAMES, "Hidden"]


def test_an_export_does_not_pass_stale_regions_off_as_sound(album, export, fresh, shown):
    album.save("crop.jpg", GROUP[:, 160:])
    (album.folder / "crop.jpg.xmp").write_bytes(packet(regions()))
    album.scan()
    album.library.assign(max(album.library.faces(), key=lambda face: face.box), "Di")
    export()
    assert not {*NAMES} & {*shown("crop.jpg", fresh())}
