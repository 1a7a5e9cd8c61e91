"""Measures of a grouping against true labels."""

from collections import Counter
from collections.abc import Hashable, Sequence


def bcubed(truth: Sequence[Hashable], groups: Sequence[Hashable | None]) -> tuple[float, ...]:
    """BCubed precision, recall and F. An item in the group None stands alone."""
    groups = [("alone", row) if group is None else group for row, group in enumerate(groups)]
    true_sizes, sizes = Counter(truth), Counter(groups)
    shared = Counter(zip(truth, groups, strict=True)).items()
    precision = sum(n * n / sizes[group] for (_, group), n in shared) / len(truth)
    recall = sum(n * n / true_sizes[label] for (label, _), n in shared) / len(truth)
    return precision, recall, 2 * precision * recall / (precision + recall)
