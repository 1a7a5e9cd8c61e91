"""Run cleanlab on saved embeddings, in two ways. This runs in cleanlab's own environment."""

import sys

import numpy as np


def by_datalab(vectors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    from cleanlab import Datalab

    lab = Datalab({"label": labels}, label_name="label", verbosity=0)
    lab.find_issues(features=vectors, issue_types={"label": {}, "outlier": {}})
    issues = lab.get_issues()
    return (issues["is_label_issue"] | issues["is_outlier_issue"]).to_numpy()


def by_classifier(vectors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    from cleanlab.filter import find_label_issues
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_predict

    classes = np.unique(labels, return_inverse=True)[1]
    chances = cross_val_predict(LogisticRegression(C=10), vectors, classes, method="predict_proba")
    return find_label_issues(classes, chances, filter_by="predicted_neq_given", n_jobs=1)


WAYS = {"Datalab": by_datalab, "tuned": by_classifier}


def main(source: str, target: str) -> None:
    with np.load(source) as arrays:
        found = {
            f"{name}{number}": way(arrays[f"vectors{number}"], arrays[f"labels{number}"])
            for name, way in WAYS.items()
            for number in range(len(arrays) // 2)
        }
    np.savez(target, **found)


if __name__ == "__main__":
    main(*sys.argv[1:])
