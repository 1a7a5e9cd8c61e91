"""The methods that `evaluate` compares: what each sees of the faces, and what learns from that."""

import logging
import os
import pkgutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils import get_tags

from mien.datasets.face_embedder import FaceEmbedder
from mien.errors import MienError
from mien.methods.few_shot.adaptive_blocks import AdaptiveBlockClassifier
from mien.methods.few_shot.discriminants import Neighbours
from mien.methods.few_shot.eigenfaces import Eigenfaces
from mien.methods.few_shot.pyramid_lbp import PyramidLBP
from mien.methods.few_shot.pyramid_lbp_classifier import PyramidLBPClassifier
from mien.methods.few_shot.quadtree_ensemble import QuadTreeEnsemble
from mien.methods.few_shot.quadtree_hierarchy import QuadTreeClassifier
from mien.models.catalogue import CLASSIC, SFACE, ModelChoice, choose_model
from mien.numeric.arrays import Array, unit_rows

logger = logging.getLogger(__name__)

_OWN_NETWORK = "onnx"
_FAMILIES = {
    "ensemble": QuadTreeEnsemble,
    "adaptive-blocks": AdaptiveBlockClassifier,
    "quadtree": QuadTreeClassifier,
    "pyramid-lbp": PyramidLBPClassifier,
}
_USUAL_CLASSIFIERS = {
    **{name: family() for name, family in _FAMILIES.items()},
    "no-tree": QuadTreeEnsemble(tree=False),
    "eigenfaces": Eigenfaces(),
    "fisherfaces": QuadTreeEnsemble(form="published", tree=False, shrinkage=0),
}
CLASSIFIERS = _USUAL_CLASSIFIERS | {
    f"{name}-published": family(form="published") for name, family in _FAMILIES.items()
}
_DESCRIPTORS = {  # pairs show strangers, so they take what gives features
    "eigenfaces": Eigenfaces(),
    "pyramid-lbp": PyramidLBP(),
    "pyramid-lbp-published": PyramidLBP(form="published"),
    "quadtree": QuadTreeClassifier(),
    "quadtree-published": QuadTreeClassifier(form="published"),
}


@dataclass(frozen=True)
class Contender:
    """`sees` is a form of the images, or the model whose embeddings it takes.

    With no `estimator`, the embeddings are compared by the model's own score.
    """

    name: str
    sees: Literal["rows", "grey", "colour"] | ModelChoice
    estimator: Any = None

    def classifier(self) -> Any:
        """What only gives features names a face by the nearest training face."""
        if self.estimator is None:
            return NearestFace()
        if hasattr(self.estimator, "predict"):
            return self.estimator
        return make_pipeline(self.estimator, NearestFace())


class NearestFace(ClassifierMixin, BaseEstimator):
    """Scores each person by the cosine to the nearest of their training rows."""

    def fit(self, X: Array, y: Array) -> Self:
        self.classes_, labels = np.unique(y, return_inverse=True)
        self._nearness = Neighbours(unit_features(X), labels)
        return self

    def decision_function(self, X: Array) -> Array:
        return 1 + self._nearness(unit_features(X)) / 2

    def predict(self, X: Array) -> Array:
        return self.classes_[self.decision_function(X).argmax(axis=1)]


def unit_features(features: Any) -> Array:
    dense = features.toarray() if hasattr(features, "toarray") else features
    return unit_rows(np.asarray(dense, np.float32).reshape(len(dense), -1))


class Field:
    """The contenders, and the model that finds faces for them."""

    def __init__(
        self,
        methods: Any,
        model: str | os.PathLike[str] | None,
        folder: str | os.PathLike[str] | None,
        *,
        for_pairs: bool,
    ) -> None:
        self._model, self._folder, self._for_pairs = model, folder, for_pairs
        self._built_in = _DESCRIPTORS if for_pairs else CLASSIFIERS
        self._finder: ModelChoice | None = None
        named = list(_named(methods))
        self._needs_sface = any(isinstance(each, str) and each == SFACE for _, each in named)
        if not named:
            usual = ["eigenfaces"] if for_pairs else _USUAL_CLASSIFIERS
            named = [(name, name) for name in (*usual, self._finders_name())]
        self.contenders = [self._contender(name, method) for name, method in named]

    def finder(self) -> ModelChoice:
        """Chosen when first needed, so that rows of features need no model."""
        if self._finder is None:
            self._finder = choose_model(self._model, self._folder, or_classic=not self._needs_sface)
            if self._finder.notice:
                logger.warning("%s", self._finder.notice)
        return self._finder

    def _finders_name(self) -> str:
        return name if (name := self.finder().name) in (SFACE, CLASSIC) else _OWN_NETWORK

    def _contender(self, name: str, method: Any) -> Contender:
        if not isinstance(method, str):
            return self._own(name, method)
        if method in self._built_in:
            return Contender(name, "grey", self._built_in[method])
        if ":" in method:
            return self._own(name, _imported(method))
        if method == self._finders_name():
            return Contender(name, self.finder())
        if method in (SFACE, CLASSIC):
            return Contender(name, choose_model(method, self._folder))
        known = dict.fromkeys([*self._built_in, SFACE, CLASSIC, self._finders_name()])
        raise MienError(
            f"There is no method {method!r}{' for pairs' * self._for_pairs}. "
            f"Choose from {', '.join(known)}, or give an estimator as module:name."
        )

    def _own(self, name: str, estimator: Any) -> Contender:
        uses = ("transform",) if self._for_pairs else ("predict", "transform")
        is_estimator = not isinstance(estimator, type) and hasattr(estimator, "fit")
        if not (is_estimator and any(hasattr(estimator, use) for use in uses)):
            raise MienError(
                f"The method {name} must be an estimator object with fit and {' or '.join(uses)}."
            )
        first = _first_step(estimator)
        if not isinstance(first, FaceEmbedder):
            takes_images = (
                isinstance(first, BaseEstimator) and get_tags(first).input_tags.three_d_array
            )
            return Contender(name, "grey" if takes_images else "rows", estimator)
        if first is not estimator and not (
            isinstance(estimator, Pipeline) and first is estimator[0]
        ):
            return Contender(name, "colour", estimator)
        # The network learns nothing, so all splits can share one embedding of each face.
        choice = choose_model(first.model or self._model, first.models or self._folder)
        rest = None if first is estimator or len(estimator) == 1 else estimator[1:]
        return Contender(name, choice, rest)


def _named(methods: Any) -> Iterator[tuple[str, Any]]:
    """Each method under a name of its own; a repeated built-in one counts once."""
    if isinstance(methods, Mapping):
        methods = methods.items()
    elif isinstance(methods, str) or hasattr(methods, "fit") or not np.iterable(methods):
        methods = [methods]
    taken: set[str] = set()
    for method in methods:
        name, method = method if isinstance(method, tuple) else (_name_of(method), method)
        if not (isinstance(method, str) and name == method and name in taken):
            unique, count = str(name), 1
            while unique in taken:
                unique = f"{name}-{(count := count + 1)}"
            taken.add(unique)
            yield unique, method


def _name_of(method: Any) -> str:
    if isinstance(method, Pipeline):
        return "+".join(_name_of(step) for _, step in method.steps if step is not None)
    return method if isinstance(method, str) else getattr(method, "__name__", type(method).__name__)


def _first_step(estimator: Any) -> Any:
    """What meets the input first, inside pipelines and searches."""
    if isinstance(estimator, Pipeline):
        return _first_step(estimator[0])
    inner = getattr(estimator, "estimator", None)
    return estimator if inner is None else _first_step(inner)


def _imported(name: str) -> Any:
    """An estimator, or a class or function that makes one."""
    try:
        found = pkgutil.resolve_name(name)
        return found() if callable(found) else found
    except (ImportError, AttributeError, TypeError, ValueError) as error:
        raise MienError(f"Cannot load the method {name}: {error}") from error
