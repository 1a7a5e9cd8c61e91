"""The quad-tree ensemble: twenty random trees over a face, and what they add."""

import matplotlib.pyplot as plt
from drawn_faces import drawn_faces

import mien
from mien.methods import QuadTreeEnsemble

faces, people = drawn_faces(people=20, photos=6)
results = mien.evaluate((faces, people), ["ensemble", "no-tree", "fisherfaces"], train=2, splits=2)
accuracy = {result.method: result.accuracy for result in results}
print(accuracy)

figure, (trees, bars) = plt.subplots(
    1, 2, figsize=(8, 2.2), width_ratios=(2, 1), layout="constrained"
)
trees.imshow(QuadTreeEnsemble().fit(faces[::2], people[::2]).draw_partition())
trees.set(title="Mean face, template, and the trees' lines", xticks=[], yticks=[])
bars.bar_label(bars.barh(list(accuracy), [100 * each for each in accuracy.values()]), fmt="%.0f")
bars.set(title="Accuracy from 2 photos, %", xlim=(0, 118), xticks=[])
plt.show()
