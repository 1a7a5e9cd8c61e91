"""QT-E: an ensemble of learners on randomly varied quad-tree encodings."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils import check_random_state, check_scalar

from mien.methods.face_arrays import Form
from mien.methods.few_shot.discriminants import vote
from mien.methods.few_shot.face_maps import pixel_faces
from mien.methods.few_shot.face_trees import cut_at_half_variance
from mien.methods.few_shot.ridge import faces_to_leave_out, fit_ridge
from mien.methods.few_shot.tree_encoding import (
    SHAPE_RIDGE,
    EncodedFaceClassifier,
    MergedRidge,
    distinct_encodings,
    encode,
    fine_cells,
)
from mien.numeric.arrays import Array
from mien.numeric.quadtree import Partition


class QuadTreeEnsemble(EncodedFaceClassifier):
    """Name aligned faces from as little as one photo a person.

    Each tree partitions the template times uniform noise, and so encodes the faces in its own way.

    Parameters
    ----------
    form : {"enhanced", "published"}, default="enhanced"
        One ridge regression on augmented gradient maps, whose kernel is the mean of the trees'
        kernels; or a vote of PCA and LDA on pixels, one for each tree.
    n_trees : int, default=20
    select : bool, default=False
        Keep the fewest trees whose vote is best on held-out training faces, and as diverse as
        that of all. In both forms, ridge learners supply the held-out answers. It needs someone
        with two photos, and keeps all trees otherwise.
    shrinkage : float, default=0.1
        For the published form, whose source does not say how LDA copes with a singular scatter:
        the share of its mean eigenvalue that is added to the scatter within people. 0 gives
        Fisherfaces, which is up to 11 points less accurate.
    tree : bool, default=True
        False keeps every cell fine: the baseline that shows what the trees add.
    equalize : bool, default=True
        Flatten the histogram of the pixels that the template and the published form see.
    image_shape : (int, int), default=None
        The height and width, if images come as flat rows. One of the two may be -1.
    random_state : int, RandomState or None, default=0

    Attributes
    ----------
    classes_ : array of shape (n_people,)
    mean_face_, template_ : arrays of shape (32, 32)
    partitions_ : list of Partition
    fine_share_ : array of shape (4, 4)
        The share of the partitions in which each cell is split.
    detail_weight_ : float
        The say of the detail map against the shape map; high where lighting varies.

    See Also
    --------
    AdaptiveBlockClassifier : The same learners under partitions chosen by a knapsack.

    References
    ----------
    .. [1] Cuicui Zhang, "Quad-Tree based Image Encoding Methods for Data-Adaptive Visual Feature
       Learning", dissertation, chapter 5.

    Examples
    --------
    >>> faces = np.random.default_rng(0).random((2, 40, 30))
    >>> QuadTreeEnsemble().fit(faces, ["Ada", "Bo"]).predict(faces / 2).tolist()
    ['Ada', 'Bo']
    """

    def __init__(
        self,
        *,
        form: Form = "enhanced",
        n_trees: int = 20,
        select: bool = False,
        shrinkage: float = 0.1,
        tree: bool = True,
        equalize: bool = True,
        image_shape: tuple[int, int] | None = None,
        random_state: Any = 0,
    ) -> None:
        self.form = form
        self.n_trees = n_trees
        self.select = select
        self.shrinkage = shrinkage
        self.tree = tree
        self.equalize = equalize
        self.image_shape = image_shape
        self.random_state = random_state

    def _choose_partitions(self, faces: Array, labels: Array) -> list[Partition]:
        check_scalar(self.n_trees, "n_trees", Integral, min_val=1)
        random = check_random_state(self.random_state)
        noise = random.uniform(size=(self.n_trees, *self.template_.shape))
        forest = [cut_at_half_variance(template) for template in self.template_ * noise]
        left_out = faces_to_leave_out(labels)
        if not (self.select and len(left_out)):
            return forest
        pool = distinct_encodings(forest)
        scores = [self._held_out_scores(faces, labels, fine_cells(tree)) for tree in pool]
        return [pool[index] for index in select_learners(scores, labels[left_out])]

    def _shrinkage(self) -> float:
        return check_scalar(self.shrinkage, "shrinkage", Real, min_val=0)

    def _held_out_scores(self, faces: Array, labels: Array, fine: Array) -> Array:
        if self.form == "enhanced":
            return MergedRidge(faces, labels, fine).held_out
        rows = encode(pixel_faces(faces, self.equalize), fine)[:, None]
        return fit_ridge(rows, labels, SHAPE_RIDGE, faces_to_leave_out(labels))[1]


def select_learners(scores: list[Array], labels: Array) -> list[int]:
    """Order learners greedily by their vote's accuracy; keep the shortest best diverse prefix."""

    def accuracy(members: list[int]) -> float:
        return np.mean(vote([scores[member] for member in members]).argmax(axis=1) == labels)

    order: list[int] = []
    while waiting := [learner for learner in range(len(scores)) if learner not in order]:
        order.append(max(waiting, key=lambda learner: accuracy([*order, learner])))
    answers = np.argmax(scores, axis=2)
    prefixes = (order[: length + 1] for length in range(len(order)))
    diverse = [p for p in prefixes if _diversity(answers[p]) >= _diversity(answers)]
    return max(diverse, key=accuracy)


def _diversity(answers: Array) -> float:
    """The share of faces on which two learners differ, on average over the pairs."""
    pairs = max(len(answers) * (len(answers) - 1), 1)
    return np.count_nonzero(answers[:, None] != answers) / (pairs * answers.shape[1])
