"""Find how a face is turned, by fitting the drawn average face to it (Lucas-Kanade)."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from mien.models.classic.drawing import draw_faces
from mien.models.classic.head import Camera, aligned_points, sample

PATCH_SIDE = 72
PATCH_EYE_DISTANCE = 18.0
PATCH_EYES = (35.5, 27.0)

_DRAWN_FACES = 100
_BLURS = (0.09, 0.045)  # coarse to fine, in eye distances
_STEPS = 5
_STIFFNESS = 2.5  # how strongly the pose is drawn back to the detector's box
_APPEARANCE_FLOOR = 1.5  # the lower, the more that differences between faces are ignored
_START_ROLLS = (0, -1.25, 1.25)
_ROLL = 3

# One standard deviation of each way in which a head may sit in its box, as a change of camera.
_MOTIONS = np.array([
    [[0, 0], [0, 0], [0, 0], [0.1, 0]],  # sideways
    [[0, 0], [0, 0], [0, 0], [0, 0.1]],  # down
    [[0.08, 0], [0, 0.08], [0, 0], [0, -0.04]],  # nearer
    [[0, 0.2], [-0.2, 0], [0, 0], [0.1, 0]],  # roll
    [[0.05, 0], [0, -0.05], [0, 0], [0, 0.025]],  # wider
    [[0, 0.025], [0.025, 0], [0, 0], [-0.0125, 0]],  # shear
    [[0, 0], [0, 0], [0.5, 0], [0, 0]],  # yaw
    [[0, 0], [0, 0], [0, 0.25], [0, 0]],  # pitch
])  # fmt: skip


class PoseFinder:
    """Works on a grey patch in which the eyes lie near `PATCH_EYES`."""

    def __init__(self) -> None:
        drawn = draw_faces(_DRAWN_FACES)
        halved = [
            cv2.resize(face, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA) for face in drawn
        ]
        faces = [*halved, *(face[:, ::-1] for face in halved)]
        self._points = cv2.resize(aligned_points(), faces[0].shape, interpolation=cv2.INTER_AREA)
        self._stages = [_Stage(faces, self._points, blur) for blur in _BLURS]

    def __call__(self, patch: NDArray[Any]) -> tuple[Camera, float]:
        """The camera, and the correlation of what it saw with the average face."""
        poses = [roll * np.eye(len(_MOTIONS))[_ROLL] for roll in _START_ROLLS]
        for stage in self._stages:
            contrast = _local_contrast(patch, stage.blur * PATCH_EYE_DISTANCE, PATCH_EYE_DISTANCE)
            fits = [self._descend(stage, contrast, pose) for pose in poses]
            pose, likeness = max(fits, key=lambda fit: fit[1] - 0.003 * fit[0] @ fit[0])
            poses = [pose]
        return _camera(pose), likeness

    def _descend(
        self, stage: "_Stage", contrast: NDArray[Any], pose: NDArray[Any]
    ) -> tuple[NDArray[Any], float]:
        for _ in range(_STEPS):
            seen = sample(contrast, self._points, _camera(pose)).ravel() * stage.weights
            pose = pose - stage.to_step @ (seen - stage.average) - stage.pull_back @ pose
        lengths = np.linalg.norm(seen) * np.linalg.norm(stage.average)
        return pose, float(seen @ stage.average / max(lengths, 1e-6))


class _Stage:
    """The Gauss-Newton step at one blur, blind to the ways in which faces differ anyway."""

    def __init__(self, faces: list[NDArray[Any]], points: NDArray[Any], blur: float) -> None:
        self.blur = blur
        x, y = points[..., 0], points[..., 1]
        eye_distance = 1 / float(x[0, 1] - x[0, 0])
        self.weights = (2 - 2 * np.hypot(x / 1.1, (y - 0.45) / 1.15) ** 4).clip(0, 1).ravel()
        maps = np.array(
            [_local_contrast(face, blur * eye_distance, eye_distance) for face in faces]
        )
        down, across = np.gradient(maps.mean(0) * eye_distance)
        slopes = np.einsum("hwc,pcd,dhw->phw", points, _MOTIONS, [across, down], optimize=True)
        jacobian = slopes.reshape(len(_MOTIONS), -1) * self.weights
        rows = maps.reshape(len(maps), -1) * self.weights
        self.average = rows.mean(0)
        rows -= self.average
        gram = rows @ rows.T
        gram += _APPEARANCE_FLOOR * gram.diagonal().mean() * np.eye(len(gram))
        telling = jacobian - np.linalg.solve(gram, rows @ jacobian.T).T @ rows
        inverse = np.linalg.inv(telling @ jacobian.T + _STIFFNESS * np.eye(len(_MOTIONS)))
        self.to_step, self.pull_back = inverse @ telling, _STIFFNESS * inverse


def _camera(pose: NDArray[Any]) -> Camera:
    change = (pose @ _MOTIONS.reshape(len(pose), -1)).reshape(4, 2)
    camera = (np.eye(4, 2) + change) * PATCH_EYE_DISTANCE
    camera[3] += PATCH_EYES
    return camera


def _local_contrast(grey: NDArray[Any], blur: float, eye_distance: float) -> NDArray[Any]:
    """Eyes, brows and mouth as dark marks of one strength, whatever the light."""
    smooth = cv2.GaussianBlur(np.log(grey.astype(np.float32) + 10), (0, 0), blur)
    marks = smooth - cv2.GaussianBlur(smooth, (0, 0), 0.2 * eye_distance)
    return np.tanh(marks / (np.sqrt(cv2.GaussianBlur(marks**2, (0, 0), 0.3 * eye_distance)) + 0.02))
