"""Whatever the order of edits in mien and elsewhere, exports and scans, the latest word holds."""

import random
import shutil
from itertools import count

import pytest

from tests.support.tags import elsewhere, names_in

ACTIONS = ["assign", "ignore", "rename", "change", "remove", "export", "scan", "move", "copy"]


@pytest.mark.parametrize(
    "seed", [*range(3), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(3, 100))]
)
def test_the_latest_word_holds(album, pair, export, shown, seed):
    rng, numbers, library = random.Random(seed), count(), album.library
    faces = [face.id for face in sorted(library.faces(), key=lambda face: face.box)]
    said = ["Ada", "Bea"]  # the latest word on each face
    sides = {"Ada": 0, "Bea": 1}  # whom each name was ever given to
    sidecars, is_scanned = [pair], True
    for action in rng.choices(ACTIONS, k=25):
        side, name, sidecar = rng.randrange(2), f"Name {next(numbers)}", rng.choice(sidecars)
        listed = [old for old in names_in(sidecar) if sides[old] == side]
        sides[name] = side
        print(action, side, name, sidecar.name, names_in(sidecar))
        if action == "assign":
            library.assign(faces[side], name, only=True)
            said[side] = name
        elif action == "ignore":
            library.ignore(faces[side])
            said[side] = None
        elif action == "rename" and said[side] and is_scanned:
            library.name(said[side], name)
            said[side] = name
        elif action == "change" and listed:
            elsewhere(sidecar, rename={listed[0]: name})
            said[side], is_scanned = name, False
        elif action == "remove" and listed and listed[0] == said[side] and is_scanned:
            elsewhere(sidecar, remove=listed)
            said[side], is_scanned = None, False
        elif action == "export":
            assert export().skipped == []
        elif action in ("move", "copy"):
            new = sidecar.with_name(f"{next(numbers)}.jpg.xmp")
            for old, to in (sidecar, new), (sidecar.with_suffix(""), new.with_suffix("")):
                (shutil.move if action == "move" else shutil.copy2)(old, to)
            sidecars = [one for one in (*sidecars, new) if one.exists()]
        if action in ("scan", "move", "copy"):
            album.scan()
            is_scanned = True
    album.scan()
    assert export().spared == []
    for sidecar in sidecars:
        assert [name for name in shown(sidecar.stem) if name] == names_in(sidecar)
        assert names_in(sidecar) == [name for name in said if name]
    assert export().written == []
