"""Motion segmentation: a ball rolls while the camera zooms and turns."""

import cv2
import matplotlib.pyplot as plt
import numpy as np

from mien.methods import decompose_flow, segment_motion

random = np.random.default_rng(0)
grain = cv2.GaussianBlur(random.normal(0, 200, (180, 320)), (0, 0), 2)[..., None]
ground, ball = np.add(grain, (110, 140, 100)), np.add(grain[::-1], (200, 110, 70))
y, x = np.mgrid[:180, :320]
frames, balls = [], []
for time in range(8):
    camera = cv2.getRotationMatrix2D((160, 90), 0.7 * time, 1.1 + 0.014 * time)
    balls.append(np.hypot(x - 190 - 3 * time, y - 100) < 28)
    scene = cv2.warpAffine(ground, camera, (320, 180), borderMode=cv2.BORDER_REFLECT)
    frame = np.where(balls[-1][..., None], np.roll(ball, 3 * time, axis=1), scene)
    frames.append(frame.clip(0, 255).astype(np.uint8))

found = segment_motion(frames)
overlap = (found.masks & balls).sum() / (found.masks | balls).sum()
print(f"The masks overlap the ball by {overlap:.0%}.")

parts = decompose_flow(found.camera_flow[4])
flows = {
    "Measured flow": found.camera_flow[4] + found.object_flow[4],
    "The objects' share": found.object_flow[4],
    "The camera's share": found.camera_flow[4],
    "Its curl-free part: zoom": parts.curl_free,
    "Its divergence-free part: turn": parts.divergence_free,
}
figure, axes = plt.subplots(2, 3, figsize=(8, 3.6), layout="constrained")
picture, *fields = axes.ravel()
picture.imshow(frames[4])
picture.contour(found.masks[4], [0.5], colors="red")
picture.set_title("A frame and its mask", fontsize=10)
some = np.s_[7::15, 7::15]
for plot, (title, flow) in zip(fields, flows.items(), strict=True):
    plot.quiver(x[some], y[some], *np.moveaxis(flow[some], 2, 0), angles="xy", scale=75)
    plot.set(xlim=(0, 320), ylim=(180, 0), aspect="equal")
    plot.set_title(title, fontsize=10)
for plot in axes.ravel():
    plot.set(xticks=[], yticks=[])
plt.show()
