"""Run cleanlab's Datalab on saved embeddings. This runs in cleanlab's own environment."""

import sys

import numpy as np


def main(source: str, target: str) -> None:
    from cleanlab import Datalab

    found = {}
    with np.load(source) as arrays:
        for number in range(len(arrays) // 2):
            lab = Datalab({"label": arrays[f"labels{number}"]}, label_name="label", verbosity=0)
            lab.find_issues(
                features=arrays[f"vectors{number}"], issue_types={"label": {}, "outlier": {}}
            )
            issues = lab.get_issues()
            found[str(number)] = (issues["is_label_issue"] | issues["is_outlier_issue"]).to_numpy()
    np.savez(target, **found)


if __name__ == "__main__":
    main(*sys.argv[1:])
