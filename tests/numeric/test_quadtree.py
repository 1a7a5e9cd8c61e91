import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mien.numeric.quadtree import Block, QuadTree

maps = st.builds(
    lambda seed, height, width: np.random.default_rng(seed).random((height, width)) ** 6,
    st.integers(0, 99),
    st.integers(1, 45),
    st.integers(1, 45),
)
thresholds = st.floats(0, 0.1)


def cut(values, threshold, **options):
    return QuadTree(values, 4).partition(lambda mean, variance: variance > threshold, **options)


@given(maps, thresholds, st.booleans())
def test_leaves_tile_the_map_exactly_once(values, threshold, lookahead):
    cover = np.zeros(values.shape, int)
    for leaf in cut(values, threshold, lookahead=lookahead).leaves:
        assert leaf.height and leaf.width
        cover[leaf.window] += 1
    assert (cover == 1).all()


@given(maps, thresholds, thresholds)
def test_a_lower_threshold_only_refines(values, a, b):
    assert (cut(values, min(a, b)).depth_map() >= cut(values, max(a, b)).depth_map()).all()


@given(maps, thresholds)
def test_leaf_statistics_are_those_of_their_pixels(values, threshold):
    tree, partition = QuadTree(values, 4), cut(values, threshold)
    for grids, statistic in [(tree.means, np.mean), (tree.variances, np.var)]:
        expected = [statistic(values[leaf.window]) for leaf in partition.leaves]
        assert sorted(partition.at_leaves(grids)) == pytest.approx(sorted(expected), abs=1e-9)


def test_a_constant_map_is_one_leaf_unless_forced():
    values = np.full((12, 20), 0.1)
    assert cut(values, 0).leaves == (Block(0, 0, 12, 20),)
    assert len(cut(values, 0, min_depth=2).leaves) == 16


def test_leaves_come_in_z_order():
    values = np.zeros((4, 4))
    values[0, 3] = 1
    corners = [(leaf.row, leaf.col) for leaf in cut(values, 0).leaves]
    assert corners == [(0, 0), (0, 2), (0, 3), (1, 2), (1, 3), (2, 0), (2, 2)]


def test_lookahead_reaches_detail_that_the_parent_hides():
    values = np.zeros((8, 8))
    values[0, 0] = 1
    between = (values.var() + values[:4, :4].var()) / 2
    assert len(cut(values, between).leaves) == 1
    assert cut(values, between, lookahead=True).depth_map()[0, 0] == 3
