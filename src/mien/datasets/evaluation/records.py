"""What `evaluate` returns."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Curve:
    """A rate against the false-accept rate, as the threshold falls.

    Attributes
    ----------
    false_accepts : tuple of float
        Rising to 1, from the least rate that the data can measure.
    rates : tuple of float
    """

    false_accepts: tuple[float, ...]
    rates: tuple[float, ...]


@dataclass(frozen=True)
class SplitResult:
    """One method on one split, or on one fold of pairs. The attributes are as in `Result`.

    Attributes
    ----------
    accuracy, fit_s, predict_s : float
    tested : int
        The photos or pairs that `accuracy` counts.
    true_accepts, identified : dict
    """

    accuracy: float
    fit_s: float
    predict_s: float
    tested: int
    true_accepts: dict[float, float | None] = field(hash=False)
    identified: dict[float, float | None] = field(hash=False)


@dataclass(frozen=True)
class Result:
    """One method at one training size and one level of damage. Rates are shares, from 0 to 1.

    Attributes
    ----------
    method : str
    accuracy, std : float
        The share of enrolled people's test photos that are named rightly, or of pairs that are
        judged rightly: its mean and its deviation over the splits.
    fit_s, predict_s : float
        Mean seconds for one split.
    train : int
        Training photos a person; their median under fixed splits, and 0 for pairs.
    level : float
        Of damage.
    true_accepts : dict
        For each false-accept rate in `far`, the share of true claims that pass, pooled over the
        splits. None where there are too few false claims to measure that rate, or no scores.
    identified : dict
        For each rate in `far` at which strangers are named, the share of enrolled people's photos
        that get the right name. None without enough strangers.
    auc, equal_error : float or None
        The area under the ROC, and the rate at which its two errors are equal.
    roc, open_set : Curve or None
        `true_accepts` and `identified` at every false-accept rate.
    splits : tuple of SplitResult
    left_out : int
        Photos that were unreadable, showed no clear face, or were of people with too few.
    """

    method: str
    accuracy: float
    std: float
    fit_s: float
    predict_s: float
    train: int
    level: float
    true_accepts: dict[float, float | None] = field(default_factory=dict, hash=False)
    identified: dict[float, float | None] = field(default_factory=dict, hash=False)
    auc: float | None = None
    equal_error: float | None = None
    roc: Curve | None = field(default=None, repr=False)
    open_set: Curve | None = field(default=None, repr=False)
    splits: tuple[SplitResult, ...] = field(default=(), repr=False)
    left_out: int = 0
