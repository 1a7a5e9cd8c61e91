"""Transfer: what a poor camera adds to every embedding is learnt from a few people, and removed.

Given embeddings, `MultiTaskTransfer` learns its last step alone, which needs no PyTorch.
"""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.metrics.pairwise import cosine_similarity

from mien.methods import MultiTaskTransfer

random = np.random.default_rng(0)
people = np.arange(400) // 5
tint, flaws = random.normal(0, 0.6, 64), random.normal(0, 0.5, (3, 64))
embeddings = random.normal(size=(80, 64))[people] + random.normal(0, 0.5, (400, 64))
embeddings += tint + random.normal(size=(400, 3)) @ flaws

seen = people < 30
method = MultiTaskTransfer(shrinkage=1).fit(embeddings[seen], people[seen])
unseen = {"Before": embeddings[~seen], "After": method.transform(embeddings[~seen])}

first, second = np.triu_indices(np.count_nonzero(~seen), 1)
same = people[~seen][first] == people[~seen][second]
figure, axes = plt.subplots(1, 2, figsize=(8, 2.4), sharex=True, layout="constrained")
accepted = {}
for plot, (name, vectors) in zip(axes, unseen.items(), strict=True):
    cosines = cosine_similarity(vectors)[first, second]
    threshold = np.quantile(cosines[~same], 0.999)
    accepted[name] = float(np.mean(cosines[same] > threshold))
    for label, pairs in ("Two people", ~same), ("One person", same):
        plot.hist(cosines[pairs], 40, density=True, alpha=0.6, label=label)
    plot.axvline(threshold, color="black", linewidth=1)
    plot.set(
        title=f"{name}: {accepted[name]:.0%} accepted at 0.1% false", xlabel="Cosine", yticks=[]
    )
axes[0].legend()
print(accepted)
plt.show()
