"""Each example runs on generated data, shows what it claims, and has its figure on a page."""

import runpy

import matplotlib.pyplot as plt
import pytest

from tests.conftest import ROOT

CLAIMS = {
    "adaptive_blocks": lambda accuracy, **_: accuracy > 0.8,
    "evaluate": lambda results, **_: results[0].auc > results[1].auc > 0.5,
    "image_sets": lambda accuracy, **_: (
        accuracy["ImageSetClassifier"] > 0.9 > accuracy["Nearest mean"]
    ),
    "label_noise": lambda flagged, **_: (
        flagged["enhanced", "8 strays"].tolist() == list(range(32, 40))
        and len(flagged["enhanced", "no stray"]) == 0 < len(flagged["published", "no stray"])
    ),
    "motion": lambda overlap, **_: overlap > 0.85,
    "multiview": lambda agreement, method, **_: agreement > 0.9 and method.weights_.argmin() == 2,
    "pyramid_lbp": lambda cosines, **_: min(cosines, key=cosines.get) == "Another person",
    "quadtree_ensemble": lambda accuracy, **_: accuracy["ensemble"] > accuracy["fisherfaces"],
    "quadtree_hierarchy": lambda accuracy, **_: accuracy > 0.85,
    "tracker": lambda errors, **_: errors["enhanced"].max() < 2,
    "transfer": lambda accepted, **_: accepted["After"] > accepted["Before"] + 0.2,
}


@pytest.mark.parametrize("script", sorted(ROOT.glob("examples/plot_*.py")), ids=lambda s: s.stem)
def test_the_example_shows_what_it_claims(script, monkeypatch):
    plt.switch_backend("agg")
    monkeypatch.setattr(plt, "show", plt.close)
    monkeypatch.syspath_prepend(script.parent)
    name = script.stem.removeprefix("plot_")
    assert CLAIMS[name](**runpy.run_path(str(script)))
    figure = f"images/methods/{name.replace('_', '-')}.png"
    assert (ROOT / "docs" / figure).is_file()
    assert any(figure in page.read_text("utf-8") for page in ROOT.glob("docs/methods/*.md"))
