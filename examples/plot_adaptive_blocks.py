"""Adaptive blocks: small where people differ, large where they are alike."""

import matplotlib.pyplot as plt
from drawn_faces import drawn_faces

from mien.methods import AdaptiveBlockClassifier

faces, people = drawn_faces(people=20, photos=6)
train = slice(0, None, 2)
model = AdaptiveBlockClassifier().fit(faces[train], people[train])
accuracy = model.score(faces[1::2], people[1::2])
print(f"The knapsack chose {len(model.partitions_)} partitions; accuracy {accuracy:.0%}.")

# The template is the scatter between people over that within, for each pixel.
chosen = sorted(model.partitions_, key=lambda partition: len(partition.leaves))
figure, axes = plt.subplots(1, 4, figsize=(8, 2.3), layout="constrained")
axes[0].imshow(model.template_)
axes[0].set_title("Template")
for plot, partition in zip(
    axes[1:], (chosen[0], chosen[len(chosen) // 2], chosen[-1]), strict=True
):
    plot.imshow(faces[0], "gray", extent=(0, 32, 32, 0))
    for row, column, height, width in partition.leaves:
        plot.add_patch(plt.Rectangle((column, row), width, height, fill=False, color="gold"))
    plot.set_title(f"{len(partition.leaves)} blocks")
for plot in axes:
    plot.set_axis_off()
plt.show()
