"""Multi-view clustering: a clear view, a blurred one and pure noise, each trusted as it earns."""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.metrics import adjusted_rand_score

from mien.methods import MultiViewClustering

random = np.random.default_rng(0)
truth = np.arange(300) % 3
corners = np.array([(0, 0), (1, 0), (0.5, 0.87)])[truth]
views = [random.normal(size=(300, 2)) + apart * corners for apart in (4.5, 3, 0)]
method = MultiViewClustering(3, random_state=0).fit(views)
agreement = adjusted_rand_score(truth, method.labels_)
print(f"Adjusted Rand index {agreement:.2f}; weights {method.weights_.round(2)}")

planes = {f"View {n + 1}: weight {w:.2f}": views[n] for n, w in enumerate(method.weights_)}
planes["The shared embedding"] = method.embedding_[:, 1:3]  # the first column is nearly constant
figure, axes = plt.subplots(1, 4, figsize=(8, 2.2), layout="constrained")
for plot, (title, points) in zip(axes, planes.items(), strict=True):
    plot.scatter(*points.T, c=[f"C{label}" for label in method.labels_], s=6)
    plot.set_title(title, fontsize=10)
    plot.set(xticks=[], yticks=[])
plt.show()
