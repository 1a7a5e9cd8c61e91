"""Image-set classification: sets with the same mean are told apart by how they vary."""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.neighbors import NearestCentroid

from mien.methods import ImageSetClassifier

random = np.random.default_rng(0)
labels = np.arange(60) % 3
sets = []
for angle in np.radians(60 * labels + random.normal(0, 6, 60)):
    along = np.array([(np.cos(angle), np.sin(angle)), (-np.sin(angle), np.cos(angle))])
    sets.append(random.normal(0, (2, 0.4), (25, 2)) @ along + random.normal(9, 0.5, 2))

means = np.mean(sets, axis=1)
answers = {
    "ImageSetClassifier": ImageSetClassifier().fit(sets[:15], labels[:15]).predict(sets[15:]),
    "Nearest mean": NearestCentroid().fit(means[:15], labels[:15]).predict(means[15:]),
}
accuracy = {name: float(np.mean(answer == labels[15:])) for name, answer in answers.items()}
print(accuracy)

panels = {"The gallery, by class": (sets[:15], labels[:15])}
panels |= {f"{name}: {accuracy[name]:.0%} right": (sets[15:], answers[name]) for name in answers}
figure, axes = plt.subplots(1, 3, figsize=(8, 2.8), layout="constrained")
for plot, (title, (shown, classes)) in zip(axes, panels.items(), strict=True):
    for frames, label in zip(shown[:15], classes, strict=False):
        plot.scatter(*frames.T, color=f"C{label}", s=5)
    plot.set_title(title, fontsize=10)
    plot.set(xticks=[], yticks=[], aspect="equal", xlim=(3, 15), ylim=(3, 15))
plt.show()
