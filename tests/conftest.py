import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from PIL import Image

os.environ["SCIPY_ARRAY_API"] = "1"  # before SciPy loads, or scikit-learn skips a check

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_environment(tmp_path_factory):
    """Keep tests away from the user's own library and caches."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MIEN_MODELS", str(ROOT / ".models"))
        patch.setenv("MIEN_CACHE", str(ROOT / ".models" / "cache"))
        patch.setenv("MIEN_LIBRARY", str(tmp_path_factory.mktemp("default") / "library.mien"))
        patch.setenv("ORT_DISABLE_TELEMETRY", "1")
        patch.delenv("MIEN_MODEL", raising=False)
        yield


@pytest.fixture(scope="session")
def data():
    """The folder of public research data; tests that ask for it skip without it."""
    folder = Path(os.environ.get("MIEN_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("needs the research data, which may not be redistributed: set MIEN_DATA")
    return folder


@pytest.fixture(scope="session")
def collins():
    """Eileen Collins, 512 x 512 (NASA, public domain)."""
    from skimage.data import astronaut

    return astronaut()


@pytest.fixture(scope="session")
def hopper():
    """Grace Hopper, 512 x 600 (US Navy, public domain)."""
    from matplotlib.cbook import get_sample_data

    with Image.open(get_sample_data("grace_hopper.jpg", asfileobj=False)) as image:
        return np.asarray(image)


@pytest.fixture
def album(tmp_path):
    """An empty folder of photos, and its library."""
    from tests.support.library import Album

    album = Album(tmp_path)
    yield album
    album.library.close()


@pytest.fixture
def examples(tmp_path, monkeypatch):
    """The files that the examples speak of, in the working folder."""
    from tests.support.drawn import photo
    from tests.support.scenes import film, scene

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MIEN_LIBRARY", str(tmp_path / "default.mien"))
    shown = {"a.jpg": [0], "b.heic": [0], "party.jpg": [0, 1]}
    for shot in 1, 2, 3:
        shown |= {f"Pictures/{shot}.jpg": [0], f"known/Grace Hopper/{shot}.jpg": [1]}
    for shot, (name, people) in enumerate(shown.items()):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        image = Image.fromarray(photo(*people, shot=shot))
        if name.endswith("heic"):
            from pillow_heif import from_pillow

            image = from_pillow(image)
        image.save(name)
    film("clip.mp4", 1, lambda time: scene((photo(0)[25:135, 25:135], 40 + 60 * time)))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    try:
        return (yield)
    except OSError as error:
        if getattr(error, "winerror", None) == 1314:  # ERROR_PRIVILEGE_NOT_HELD
            pytest.skip("this Windows account may not make symbolic links")
        raise
