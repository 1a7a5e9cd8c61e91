"""Published methods for robust face recognition and motion segmentation, on plain arrays."""

from mien._lazy import lazy_attributes

_HOMES = {
    "AdaptiveBlockClassifier": ".adaptive_blocks",
    "ImageSetClassifier": ".image_sets",
    "MultiTaskTransfer": ".transfer",
    "MultiViewClustering": ".multiview",
    "OneClassFilter": ".one_class",
    "PatchTracker": ".tracker",
    "PyramidLBP": ".pyramid_lbp",
    "PyramidLBPClassifier": ".pyramid_lbp_classifier",
    "QuadTreeClassifier": ".quadtree_hierarchy",
    "QuadTreeEnsemble": ".quadtree_ensemble",
    "align_patch": ".patch_alignment",
    "decompose_flow": ".helmholtz",
    "segment_motion": ".motion",
}
__all__ = sorted(_HOMES)
__getattr__ = lazy_attributes(__name__, _HOMES)
