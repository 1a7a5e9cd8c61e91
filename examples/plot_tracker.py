"""The patch tracker: a face followed through noise, from its box in the first frame."""

import cv2
import matplotlib.pyplot as plt
import numpy as np
from drawn_faces import drawn_faces

from mien.methods import PatchTracker

(face,), _ = drawn_faces(people=1, photos=1, side=48)
random = np.random.default_rng(0)
time = np.linspace(0, 1, 24)
corners = np.column_stack([15 + 235 * time, 60 + 45 * np.sin(7 * time)]).round().astype(int)
scene = cv2.resize(random.uniform(60, 160, (9, 16)), (320, 180), interpolation=cv2.INTER_CUBIC)
frames = []
for x, y in corners:
    frame = scene.copy()
    frame[y : y + 48, x : x + 48] = face
    frames.append((frame + random.normal(0, 35, frame.shape)).clip(0, 255).astype(np.uint8))

figure, (picture, misses) = plt.subplots(1, 2, figsize=(8, 2.6), layout="constrained")
picture.imshow(frames[-1], "gray", vmin=0, vmax=255)
picture.plot(*(corners + 24).T, "w", linewidth=3)
picture.set(title="The last frame, and the true path in white", xticks=[], yticks=[])
errors = {}
for form in "enhanced", "published":
    boxes = np.array([p.box for p in PatchTracker(form).track(frames, (*corners[0], 48, 48))])
    centres = boxes[:, :2] + boxes[:, 2:] / 2
    errors[form] = np.linalg.norm(centres - (corners + 24), axis=1)
    picture.plot(*centres.T, ".", scalex=False, scaley=False)
    misses.plot(errors[form], ".-", label=form)
    print(f"{form}: {errors[form].mean():.1f} pixels off on average")
misses.set(xlabel="Frame", ylabel="Error in pixels", yscale="symlog", ylim=(0, None))
misses.legend()
plt.show()
