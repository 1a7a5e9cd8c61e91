"""The quad-tree hierarchy: features learnt from the leaves up gather each person's photos."""

import matplotlib.pyplot as plt
from drawn_faces import drawn_faces
from sklearn.decomposition import PCA

from mien.methods import QuadTreeClassifier

faces, people = drawn_faces(people=6, photos=16)
train, test = slice(0, None, 4), slice(1, None, 2)
model = QuadTreeClassifier().fit(faces[train], people[train])
accuracy = model.score(faces[test], people[test])
print(f"Accuracy from four photos a person: {accuracy:.0%}.")

figure, (tree, *planes) = plt.subplots(1, 3, figsize=(8, 2.8), layout="constrained")
tree.imshow(faces[0], "gray", extent=(0, 32, 32, 0))
for row, column, height, width in model.partitions_[0].leaves:
    tree.add_patch(plt.Rectangle((column, row), width, height, fill=False, color="gold"))
tree.set(title="The leaves", xticks=[], yticks=[])
features = {
    "Test photos: pixels": faces[test].reshape(len(people[test]), -1),
    "Test photos: at the root": model.transform(faces[test]),
}
for plane, (title, rows) in zip(planes, features.items(), strict=True):
    plane.scatter(*PCA(2, random_state=0).fit_transform(rows).T, c=people[test], cmap="tab10", s=14)
    plane.set(title=title, xticks=[], yticks=[])
plt.show()
