import os
import subprocess
import sys
import tomllib
import zipfile

from tests.conftest import ROOT


def test_the_wheel_works_outside_the_checkout(album):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", album.root],
        cwd=ROOT,
        check=True,
    )
    site = album.root / "site"
    with zipfile.ZipFile(next(album.root.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    sources = (ROOT / "src").rglob("*.*")
    shipped = [
        path.relative_to(ROOT / "src") for path in sources if "__pycache__" not in path.parts
    ]
    assert [path for path in shipped if not (site / path).exists()] == []
    album.add("a.jpg", 0)
    options = {"cwd": album.root, "env": os.environ | {"PYTHONPATH": str(site)}}
    assert album.json("scan", "photos", **options)["faces"] == 1


def test_all_names_every_extra():
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"][
        "optional-dependencies"
    ]
    assert extras.pop("all") == [f"mien[{','.join(extras)}]"]
