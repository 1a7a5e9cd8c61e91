"""Run the examples, and save their figures for the manual."""

import io
import runpy
import sys
from pathlib import Path

import matplotlib.pyplot as plt
from PIL import Image

ROOT = Path(__file__).parent.parent

if __name__ == "__main__":
    plt.switch_backend("agg")
    plt.show = lambda: None
    sys.path.insert(0, str(ROOT / "examples"))
    for script in sorted(ROOT.glob("examples/plot_*.py")):
        runpy.run_path(str(script))["figure"].savefig(drawn := io.BytesIO(), dpi=90)
        name = script.stem.removeprefix("plot_").replace("_", "-")
        few_colours = Image.open(drawn).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE)
        few_colours.save(ROOT / "docs/images/methods" / f"{name}.png", optimize=True)
