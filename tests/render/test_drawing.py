import numpy as np
import pytest
from PIL import Image

from mien.errors import MienError
from mien.media.clean_copies import PHOTO_FORMATS
from mien.media.video.reader import open_video
from mien.render.drawing import draw_faces, draw_photo, draw_video
from mien.tracking.tracks import Track
from tests.support.videos import sound_of, write_video

BLACK = np.zeros((120, 160, 3), np.uint8)


def drawn_columns(image):
    return np.flatnonzero(image.max(axis=(0, 2)) > 80)


@pytest.mark.parametrize("name", ["Ada", "Zoë\nŁukasz", "张伟", "محمد", " ", "W" * 5000])
@pytest.mark.parametrize("box", [(40, 30, 30, 40), (-10, -10, 30, 40), (150, 100, 30, 40)])
def test_any_name_shows_inside_the_picture(name, box):
    assert (draw_faces(BLACK, [(box, name)]) > draw_faces(BLACK, [(box, None)])).any()
    assert not BLACK.any()


@pytest.mark.parametrize("suffix", PHOTO_FORMATS)
def test_a_photo_is_drawn_in_any_format(tmp_path, suffix):
    draw_photo(BLACK, [((40, 30, 30, 40), None)], tmp_path / f"out{suffix}")
    with Image.open(tmp_path / f"out{suffix}") as image:
        assert drawn_columns(np.asarray(image.convert("RGB")))[[0, -1]] == pytest.approx(
            [40, 69], abs=1
        )


def test_a_photo_is_never_overwritten(tmp_path):
    Image.fromarray(BLACK).save(tmp_path / "a.png")
    with pytest.raises(MienError, match="is the input"):
        draw_photo(tmp_path / "a.png", [], tmp_path / "a.png", force=True)
    with pytest.raises(MienError, match="already exists"):
        draw_photo(BLACK, [], tmp_path / "a.png")


def test_a_box_follows_its_track_while_it_lasts(tmp_path):
    source = write_video(tmp_path / "a.mp4", [BLACK] * 10, rate=10, sound="aac")
    path = np.array([[0.2, 10, 30, 30, 40], [0.6, 90, 30, 30, 40]])
    track = Track(None, 0.2, 0.7, 0.2, None, b"", path)
    draw_video(source, [(track, "Ada")], tmp_path / "b.mp4")
    columns = [drawn_columns(frame.rgb()) for frame in open_video(tmp_path / "b.mp4").frames()]
    assert [number for number, drawn in enumerate(columns) if len(drawn)] == [2, 3, 4, 5, 6]
    assert [drawn[0] for drawn in columns[2:7]] == pytest.approx([10, 30, 50, 70, 90], abs=1)
    assert sound_of(tmp_path / "b.mp4") == sound_of(source)
