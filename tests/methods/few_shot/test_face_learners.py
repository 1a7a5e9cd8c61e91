"""The parts of the few-example classifiers, against slow and plain ways to the same answer."""

from itertools import combinations

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg

from mien.methods import QuadTreeClassifier, QuadTreeEnsemble
from mien.methods.few_shot.adaptive_blocks import knapsack
from mien.methods.few_shot.discriminants import (
    Neighbours,
    discriminant_basis,
    pca_lda,
    shrunk_lda,
    vote,
)
from mien.methods.few_shot.face_maps import _blurred, detail_maps, shape_maps, small_faces
from mien.methods.few_shot.face_trees import discriminance
from mien.methods.few_shot.quadtree_ensemble import select_learners
from mien.methods.few_shot.quadtree_hierarchy import Hierarchy
from mien.methods.few_shot.ridge import fit_ridge
from mien.methods.few_shot.tree_encoding import blend, encode
from mien.numeric.arrays import unit_rows
from mien.numeric.quadtree import QuadTree
from tests.support.aligned_faces import people

IMAGES, LABELS = people([4, 3, 5, 4])
FACES = small_faces(IMAGES)


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 99)), max_size=10), st.integers(0, 90))
def test_the_knapsack_equals_brute_force(items, capacity):
    masses, values = np.reshape(items, (-1, 2)).astype(int).T
    subsets = (list(s) for n in range(len(items) + 1) for s in combinations(range(len(items)), n))
    chosen = knapsack(masses, values, capacity)
    assert masses[chosen].sum() <= capacity
    assert values[chosen].sum() == max(
        values[s].sum() for s in subsets if masses[s].sum() <= capacity
    )


@pytest.mark.parametrize("n_features", [6, 40], ids=["tall", "wide"])
def test_shrunk_lda_solves_the_generalised_eigenproblem(n_features):
    rows = np.random.default_rng(0).normal(size=(len(LABELS), n_features))
    means = np.array([rows[k == LABELS].mean(0) for k in LABELS])
    within, between = rows - means, means - rows.mean(0)
    scatter = within.T @ within
    scatter += 0.1 * np.trace(scatter) / min(len(rows) - 1, n_features) * np.eye(n_features)
    expected = linalg.eigh(between.T @ between, scatter)[1][:, :-4:-1]
    np.testing.assert_allclose(abs(shrunk_lda(rows, LABELS, 0.1).axes), abs(expected), atol=1e-9)


@pytest.mark.parametrize("n_features", [10, 90], ids=["tall", "wide"])
def test_held_out_scores_equal_a_refit_without_any_copy_of_the_face(n_features):
    copies = np.random.default_rng(0).normal(size=(len(LABELS), 3, n_features))
    _, held_out = fit_ridge(copies.copy(), LABELS, 0.1, np.array([2, 9]))
    rows = (copies - copies.mean((0, 1))).reshape(-1, n_features)
    targets = np.eye(4)[LABELS.repeat(3)]
    targets -= targets.mean(0)
    penalty = 0.1 * (rows**2).sum() / len(rows) * np.eye(n_features)
    for face, scores in zip([2, 9], held_out, strict=True):
        kept = np.arange(len(rows)) // 3 != face
        weights = linalg.solve(rows[kept].T @ rows[kept] + penalty, rows[kept].T @ targets[kept])
        np.testing.assert_allclose(scores, rows[3 * face] @ weights, atol=1e-8)


def test_the_merged_kernel_is_the_mean_of_the_trees_kernels():
    forest = np.random.default_rng(0).random((5, 4, 4)) < 0.5
    maps = unit_rows(detail_maps(FACES).reshape(16, -1)).reshape(16, 1, 2, 32, 32)
    kernels = []
    for fine in forest:
        rows = encode(maps, fine)
        assert rows.shape[-1] == 256 + 48 * fine.sum()
        rows[..., 64 * fine.sum() :] *= 2  # a mean stands for four pixels
        kernels.append(rows.reshape(16, -1) @ rows.reshape(16, -1).T)
    merged = blend(maps, forest.mean(0))[:, 0]
    np.testing.assert_allclose(merged @ merged.T, np.mean(kernels, 0), atol=1e-5)


@pytest.mark.parametrize("describe", [detail_maps, lambda faces: shape_maps(faces, augment=True)])
def test_maps_ignore_a_gain(describe):
    np.testing.assert_allclose(describe(0.3 * FACES), describe(FACES), atol=2e-3)


def test_the_blur_is_opencvs():
    np.testing.assert_allclose(
        _blurred(FACES, 2)[0], cv2.GaussianBlur(FACES[0], (0, 0), 2), atol=1e-3
    )


def test_the_template_is_high_where_people_differ():
    images = np.random.default_rng(0).normal(size=(len(LABELS), 4, 4))
    images[:, 1, 2] += 5 * LABELS
    assert discriminance(images, LABELS).argmax() == 6


def test_a_tree_of_one_leaf_is_the_plain_learner():
    leaf = QuadTree(np.zeros((32, 32)), 3).partition(lambda _, variance: variance > 0)
    (root,) = Hierarchy([leaf], "published").roots(FACES[:, None, None], LABELS)
    rows = FACES.reshape(len(FACES), -1)
    np.testing.assert_allclose(root, discriminant_basis(rows, LABELS)(rows))


def test_a_discriminant_basis_is_orthonormal_and_starts_with_the_best_axis():
    rows = FACES.reshape(len(FACES), -1)
    axes = discriminant_basis(rows, LABELS).axes
    np.testing.assert_allclose(axes.T @ axes, np.eye(axes.shape[1]), atol=1e-9)
    spare = len(rows) - LABELS.max() - 1
    best = pca_lda(rows, LABELS, most_axes=-(-spare // 2)).axes[:, 0]
    assert abs(axes[:, 0] @ best) == pytest.approx(1)


def test_enhanced_roots_have_length_one_and_fewer_entries_than_people():
    roots = QuadTreeClassifier().fit_transform(IMAGES, LABELS).reshape(len(IMAGES), 2, 3)
    np.testing.assert_allclose(np.linalg.norm(roots, axis=2), 1, atol=1e-5)


def test_neighbours_score_minus_the_least_squared_distance():
    nearest = Neighbours(np.array([[4.0], [0], [1]]), np.array([1, 0, 1]))
    assert nearest(np.array([[3.0]])).tolist() == [[-9, -1]]


def test_the_majority_wins_and_scores_break_ties():
    weak, sure = np.array([[0.51, 0.49]]), np.array([[0, 9.0]])
    assert vote([weak, weak, sure]).argmax() == 0
    assert vote([weak, sure]).argmax() == 1


def test_selection_drops_learners_that_spoil_the_vote():
    truth = np.arange(6) % 3
    right, wrong = np.eye(3)[truth], np.eye(3)[(truth + 1) % 3] + 0.1
    assert select_learners([wrong, wrong, right, wrong], truth) == [2, 0]


def test_one_seed_gives_one_forest():
    def forest(seed):
        fitted = QuadTreeEnsemble(form="published", random_state=seed).fit(IMAGES, LABELS)
        return [partition.leaves for partition in fitted.partitions_]

    assert forest(1) == forest(1) != forest(2)


def test_the_picture_draws_the_leaves_over_the_mean_face():
    picture = QuadTreeEnsemble(tree=False).fit(IMAGES, LABELS).draw_partition(zoom=4)
    face, _, marked = np.split(picture, 3, axis=1)
    assert (marked[::16] == (255, 200, 0)).all()
    assert (marked[8::16, 8::16] == face[8::16, 8::16]).all()
