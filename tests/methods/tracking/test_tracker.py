import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.suites.methods import tracker as suite
from mien.media.images import iou
from mien.methods import PatchTracker, align_patch
from mien.methods.tracking.lpa_ici import (
    DIRECTIONS,
    SCALES,
    fused_estimate,
    lpa_kernel,
    noise_deviation,
)

FACE = (175, 65, 100, 110)


@pytest.fixture(scope="module")
def grey(collins):
    return cv2.cvtColor(collins, cv2.COLOR_RGB2GRAY)[:300, :400]


def noise(deviation):
    return np.random.default_rng(0).normal(0, deviation, (128, 128)).astype(np.float32)


@pytest.mark.parametrize("direction", range(DIRECTIONS))
def test_kernels_keep_the_mean_and_grow_smoother(direction):
    sums = [lpa_kernel(scale, direction, order).sum() for scale in SCALES for order in (0, 1)]
    norms = [np.linalg.norm(lpa_kernel(scale, direction, 0)) for scale in SCALES]
    assert sums == pytest.approx([1] * len(sums), abs=1e-5)
    assert norms[0] == 1
    assert (np.diff(norms) < 0).all()


def test_noise_is_measured_and_removed():
    assert noise_deviation(128 + noise(20)) == pytest.approx(20, rel=0.1)
    assert fused_estimate(128 + noise(20)).std() < 5


def test_an_edge_stays_sharp():
    step = noise(5) + np.float32(100) * (np.arange(128) >= 64)
    assert fused_estimate(step).mean(axis=0)[63:65] == pytest.approx([0, 100], abs=2)


@pytest.mark.parametrize(("form", "gain"), [("published", 1), ("enhanced", 1), ("enhanced", 0.6)])
@given(turn=st.floats(-6, 6), scale=st.floats(0.94, 1.06), shift=st.floats(-5, 5))
def test_a_known_warp_is_found(grey, form, gain, turn, scale, shift):
    warp = cv2.getRotationMatrix2D((80, 80), turn, scale)
    warp[:, 2] += shift, -shift
    source = grey[40:200, 145:305].astype(np.float32)
    found = align_patch(
        source[40:120, 40:120], gain * cv2.warpAffine(source, warp, (160, 160)), form=form
    )
    corners = np.array([[0, 79, 0], [0, 0, 79], [1, 1, 1]])
    assert found.warp @ corners == pytest.approx(warp @ np.add(corners, [[40], [40], [0]]), abs=0.3)
    assert found.correlation > 0.95


@pytest.mark.parametrize("form", ["enhanced", "published"])
def test_nothing_to_hold_is_lost(grey, form):
    flat = np.full_like(grey, 90)
    assert align_patch(flat[:40, :40], grey, form=form).lost
    assert align_patch(grey[:40, :40], flat, form=form).lost
    for frames in ([flat, grey], [grey, flat]):
        place = PatchTracker(form).track(frames, FACE)[1]
        assert (place.lost, place.box) == (True, FACE)


@pytest.mark.parametrize(
    ("tracker", "step"),
    [(PatchTracker(), 30), (PatchTracker(align=False), 30), (PatchTracker("published"), 5)],
)
def test_a_moving_face_is_followed(grey, tracker, step):
    frames = [np.roll(grey, -step * number, axis=1) for number in range(5)]
    truth = [(FACE[0] - step * number, *FACE[1:]) for number in range(5)]
    for last in (None, truth[-1]):
        places = tracker.track(frames, FACE, last)
        assert min(iou(place.box, box) for place, box in zip(places, truth, strict=True)) > 0.95


def test_bad_input_is_named(grey):
    with pytest.raises(ValueError, match="form is one of"):
        PatchTracker("new")
    with pytest.raises(ValueError, match="positive size"):
        PatchTracker().track([grey], (0, 0, 0, 5))
    with pytest.raises(ValueError, match="NaN"):
        align_patch(np.full((9, 9), np.nan), grey)


def test_targets_on_public_data(data):
    trials = suite.warp_trials(sorted(data.glob("lfw/*/*_0001.jpg"))[:60], 50, 1)
    assert np.mean(suite.warp_errors(suite.ALIGNERS["Enhanced"], trials) < 1) >= 0.93
    clips = [suite.read_clip(data / "tracking" / name) for name in suite.CLIPS]
    track = suite.TRACKERS["Enhanced"]
    assert np.mean([suite.mean_iou(track, frames[:301], boxes) for frames, boxes in clips]) >= 0.87
