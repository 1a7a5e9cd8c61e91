import cv2
import numpy as np

from mien.methods.cuts import CutDetector


def cuts(frames):
    detector = CutDetector()
    return [number for number, frame in enumerate(frames) if detector.is_cut(frame)]


def shaken(image, count=8):
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    corners = np.random.default_rng(0).integers(0, 30, (count, 2))
    return [grey[y : y + 360, x : x + 480] for x, y in corners]


def test_a_new_shot_is_a_cut_and_shake_is_not(collins, hopper):
    assert cuts(shaken(collins) + shaken(hopper) + shaken(collins)) == [8, 16]


def test_a_change_of_exposure_is_no_cut(collins):
    frames = shaken(collins)
    assert cuts(frames + [frame // 2 for frame in frames]) == []


def test_blank_frames(collins):
    black = [np.zeros((360, 480), np.uint8)] * 8
    assert cuts(black + shaken(collins) + black) == [8, 16]
