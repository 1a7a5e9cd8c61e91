"""One-class filtering: the strays in one person's folder, and a folder that has none."""

import matplotlib.pyplot as plt
import numpy as np

from mien.methods import OneClassFilter

# Embeddings of one person, of uneven quality, and then those of eight strangers.
random = np.random.default_rng(0)
own = random.normal(size=128) + random.normal(size=(32, 128)) * random.uniform(0.4, 1.2, (32, 1))
folders = {"8 strays": np.vstack([own, random.normal(size=(8, 128))]), "no stray": own}

figure, axes = plt.subplots(1, 4, figsize=(8, 2.4), layout="constrained")
flagged = {}
for plot, (form, name) in zip(
    axes, [(form, name) for form in ("enhanced", "published") for name in folders], strict=True
):
    found = OneClassFilter(form=form).fit(folders[name])
    flagged[form, name] = np.flatnonzero(found.labels_ < 0)
    plot.bar(
        range(len(found.scores_)), found.scores_, color=np.where(found.labels_ < 0, "C3", "C0")
    )
    plot.set_title(f"{form.capitalize()}, {name}:\n{len(flagged[form, name])} flagged", fontsize=10)
    plot.set(xlabel="Photo", yticks=[])
axes[0].set_ylabel("Score")
print({key: len(rows) for key, rows in flagged.items()})
plt.show()
