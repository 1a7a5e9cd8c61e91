import cv2
import numpy as np
import pytest

from benchmarks.videos.parallax_clips import clip
from mien.methods import segment_motion
from mien.methods.motion.camera_flow import camera_flow
from mien.methods.motion.cues import Cues
from mien.methods.motion.flow import pixel_grid
from mien.methods.motion.graph import Tracks
from mien.methods.motion.parallax import strangeness
from mien.methods.motion.stream import BATCH, CONTEXT, stream_motion
from mien.methods.motion.superpixels import cell_means, superpixels
from tests.support.motion import HEIGHT, WIDTH, film, jaccard, line, shake


@pytest.fixture(scope="module")
def passing_square():
    frames, masks = film(line(6, (2, 0)), [(60, line(6, (3, 1), (110, 50)))])
    return frames, masks, segment_motion(frames)


def test_a_square_is_cut_out_of_a_pan(passing_square):
    _, masks, found = passing_square
    assert found.masks.dtype == bool
    assert min(map(jaccard, found.masks, masks)) > 0.9


def test_flows_are_in_the_pixels_of_the_frames(passing_square):
    _, masks, found = passing_square
    assert found.camera_flow.shape == found.object_flow.shape == (5, HEIGHT, WIDTH, 2)
    assert abs(found.camera_flow - (-2, 0)).mean() < 0.05
    np.testing.assert_allclose(np.median(found.object_flow[masks[:-1]], axis=0), (5, 1), atol=0.1)


def test_two_runs_are_identical(passing_square):
    frames, _, found = passing_square
    assert np.array_equal(segment_motion(iter(frames)).masks, found.masks)


def test_the_published_form_finds_the_square(passing_square):
    frames, masks, _ = passing_square
    found = segment_motion(frames[:3], form="published")
    assert min(map(jaccard, found.masks, masks)) > 0.7
    np.testing.assert_allclose(np.median(found.camera_flow, axis=(0, 1, 2)), (-2, 0), atol=0.3)


@pytest.mark.parametrize("views", [line(6, (3, 1)), shake(6, 8), line(3, (0, 0))])
def test_a_still_scene_gives_empty_masks(views):
    assert not segment_motion(film(views)[0]).masks.any()


def test_black_bars_and_flicker_are_not_motion():
    frames = film(shake(8))[0] * np.float32([1, 0.9, 1, 1.05] * 2)[:, None, None, None] / 300
    frames[:, :, :30] = frames[:, :, -30:] = 0
    assert not segment_motion(frames).masks.any()


def test_a_slow_object_is_found_beside_a_fast_one():
    squares = [(50, line(8, (1, 0), (40, 60))), (50, line(8, (-10, 0), (250, 70)))]
    frames, masks = film(line(8, (0, 0)), squares)
    assert jaccard(segment_motion(frames).masks[..., :140], masks[..., :140]) > 0.8


def test_a_small_object_at_the_edge_of_a_fixed_view_is_found():
    frames, masks = film(line(6, (0, 0)), [(20, line(6, (0, 3), (2, 100)))])
    assert jaccard(segment_motion(frames).masks, masks) > 0.7


@pytest.mark.parametrize(("kind", "seed", "least"), [("slow", 102, 0.75), ("thin", 104, 0.4)])
def test_a_subject_is_found_among_rocks_under_a_walking_camera(kind, seed, least):
    frames, masks = clip(kind, seed, count=36)
    assert jaccard(segment_motion(frames).masks, masks) > least


def test_parallax_is_less_strange_than_far_slower_travel():
    count, random = 30, np.random.default_rng(0)
    grid = 7 * pixel_grid(12, 16) + (3 + 3j)
    still, even = np.zeros((count, 12, 16), np.complex64), np.ones((count, 12, 16), np.float32)
    cues = dict.fromkeys(Cues._fields, even) | {"ahead": still, "behind": still}
    colour = np.broadcast_to(random.uniform(0, 255, (12, 16, 3)), (count, 12, 16, 3))
    tracks = Tracks(Cues(**cues | {"colour": colour, "place": still + grid}))
    sway = np.sin(np.arange(count) / 3) + 0.5
    velocity = still + np.float32(sway[:, None, None] * random.normal(0, 2, (12, 16)))
    velocity[:, 6, 8] += 0.4j
    strange = strangeness(tracks, velocity, even, even)
    assert abs(velocity).max() > 5
    for each in strange:
        assert each.mean(axis=0).argmax() == 6 * 16 + 8


def test_cells_follow_an_edge_and_their_means_are_exact():
    image = np.zeros((40, 60, 3), np.uint8)
    image[:, 24:] = 200, 30, 30
    labels, centres = superpixels(image)
    assert not set(labels[:, :24].ravel()) & set(labels[:, 24:].ravel())
    means = cell_means(labels, {"place": pixel_grid(40, 60)})["place"]
    np.testing.assert_allclose(means[2, 4], pixel_grid(40, 60)[labels == 2 * 9 + 4].mean())
    np.testing.assert_allclose(centres[2, 4, 3:], (means[2, 4].real, means[2, 4].imag), atol=1e-3)


def test_repeated_frames_do_not_hide_an_object(passing_square):
    frames, masks, _ = passing_square
    found = segment_motion(frames[:4].repeat(3, axis=0))
    assert min(map(jaccard, found.masks, masks[:4].repeat(3, axis=0))) > 0.8


def test_nothing_crosses_a_cut(passing_square):
    frames, masks, _ = passing_square
    found = segment_motion([*frames[:4], *film(line(4, (0, 2)), seed=5)[0]])
    assert jaccard(found.masks[:4], masks[:4]) > 0.9
    assert not found.masks[4:].any() and not found.camera_flow[3].any()


def test_a_long_stream_is_answered_before_it_ends():
    count = 2 * BATCH + CONTEXT + 70
    corners = np.stack([20 + abs(line(count, 4) % 400 - 200)[:, 0], np.full(count, 60)], axis=1)
    frames, masks = film(line(count, (0, 0)), [(60, corners)])
    unread = iter([cv2.resize(frame, (160, 90), interpolation=cv2.INTER_AREA) for frame in frames])
    for mask, motion in zip(masks[: BATCH + 5], stream_motion(unread), strict=False):
        assert jaccard(motion.mask((WIDTH, HEIGHT)), mask) > 0.8
    assert list(unread)


def test_a_quadratic_camera_is_recovered_behind_a_large_object():
    grid = pixel_grid(120, 200)
    camera = 1 + 2j + 0.01 * grid + 5e-5 * grid.real * grid
    flow = camera.copy()
    flow[27:93, 45:155] += 4 + 3j
    even = np.ones(flow.shape, np.float32)
    assert abs(camera_flow(flow, even, even, even) - camera).max() < 0.01


@pytest.mark.parametrize("form", ["enhanced", "published"])
@pytest.mark.parametrize("shape", [(1, 40, 60), (2, 1, 1), (2, 3, 900, 3)])
def test_blank_frames_of_any_shape_give_empty_masks(shape, form):
    found = segment_motion(np.zeros(shape, np.uint8), form=form)
    assert found.masks.shape == shape[:3] and not found.masks.any()
    assert found.object_flow.shape == (shape[0] - 1, *shape[1:3], 2)


@pytest.mark.parametrize(
    ("frames", "options", "message"),
    [
        ([], {}, "no frame"),
        ([np.zeros((8, 8)), np.zeros((8, 9))], {}, "one size"),
        (np.zeros((8, 8)), {}, "shape"),
        (np.full((2, 8, 8), np.nan), {}, "0 to 1"),
        (np.zeros((2, 8, 8)), {"form": "best"}, "'best'"),
    ],
)
def test_bad_input_is_refused(frames, options, message):
    with pytest.raises(ValueError, match=message):
        segment_motion(frames, **options)
