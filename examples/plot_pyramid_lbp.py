"""The derivative pyramid: a descriptor that light and dead pixels hardly change."""

import matplotlib.pyplot as plt
import numpy as np
from drawn_faces import drawn_faces

from mien.methods import PyramidLBP

(face, other), _ = drawn_faces(people=2, photos=1, seed=3)
random = np.random.default_rng(0)
versions = {
    "The photo": face,
    "Side light": (face * np.linspace(0.25, 1, 64)).round().astype(np.uint8),
    "8% dead pixels": np.where(random.random(face.shape) < 0.08, 0, face),
    "Another person": other,
}
descriptors = PyramidLBP().transform(np.array(list(versions.values())))
cosines = dict(zip(versions, descriptors @ descriptors[0], strict=True))
print({name: round(float(cosine), 2) for name, cosine in cosines.items()})

figure, axes = plt.subplots(2, 4, figsize=(8, 4.2), layout="constrained")
for (photo, patterns), name, descriptor in zip(axes.T, versions, descriptors, strict=True):
    photo.imshow(versions[name], "gray", vmin=0, vmax=255)
    photo.set_title(name)
    # The first level: 4 directions, 8 x 8 cells and 32 patterns. Each cell becomes a tile.
    counts = descriptor[:8192].reshape(4, 8, 8, 32).mean(axis=0).reshape(8, 8, 4, 8)
    patterns.imshow(counts.swapaxes(1, 2).reshape(32, 64), "magma", aspect=2)
    patterns.set_title(f"Patterns: cosine {cosines[name]:.2f}", fontsize=10)
for plot in axes.ravel():
    plot.set_axis_off()
plt.show()
