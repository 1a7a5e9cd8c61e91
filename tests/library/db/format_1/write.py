"""Write `library.tar.gz`: drawn photos, their format-1 library, and what the release made of it.

Run it with a checkout of commit 468f746 and its `src` on the path, and the right to create /family.
"""

import json
import os
import shutil
from pathlib import Path

from tests.support.drawn import photo
from tests.support.library import Album
from tests.support.scenes import film, scene
from tests.support.tags import area, mwg, packet

ROOT = Path("/family")


def state(library):
    return [
        [f.id, f.path and f.path.name, list(f.box), f.person, f.name, f.confirmed, f.start, f.end]
        for f in library.faces()
    ]


def fill(album):
    album.add("forgotten.jpg", 4)
    album.scan()
    album.library.forget(1)
    for stem, person, count in ("a", 2, 5), ("b", 3, 3), ("c", 4, 3):
        for number in range(count):
            album.add(f"{stem}{number}.jpg", person)
    album.add("old/b9.jpg", 3)
    album.add("known/Cy/c9.jpg", 4)
    (album.folder / "b0.jpg.xmp").write_bytes(packet(mwg(area("Mum", 0.5, 0.5, 0.6, 0.6))))
    film(album.folder / "clip.mp4", 1, lambda _: scene((photo(2)[25:135, 25:135], 100)))
    for file in album.folder.rglob("*.*"):
        os.utime(file, (1_500_000_000, 1_500_000_000))
    album.scan()


def correct(album):
    library, face = album.library, album.face
    library.drop(album.folder / "old")
    library.name(face("a0.jpg").person, "Adá")
    library.export(xmp=True)
    library.enroll(album.folder / "known", jobs=1)
    album.scan()
    states = []
    for change in (
        lambda: library.name("Mum", "Bea"),
        lambda: library.reject(face("a1.jpg")),
        lambda: library.reject(face("c0.jpg")),
        lambda: library.merge(face("a1.jpg").person, face("c0.jpg").person),
        lambda: library.split(face("c0.jpg").person, 2),
        lambda: library.assign(face("c1.jpg"), "Twin"),
        lambda: library.ignore(face("b2.jpg")),
        lambda: library.mark(album.folder / "a2.jpg", (0, 0, 20, 20), "Cat"),
        lambda: library.answer(face("a1.jpg").person, "Bea", same=False),
        lambda: library.assign(face("c0.jpg"), face("c0.jpg").person),
    ):
        states.append(state(library))
        change()
    return [*states, state(library)]


if __name__ == "__main__":
    ROOT.mkdir()
    album = Album(ROOT)
    fill(album)
    (ROOT / "states.json").write_text(json.dumps(correct(album)))
    album.library.close()
    (ROOT / "test.mien-lock").unlink(missing_ok=True)
    shutil.make_archive(Path(__file__).with_name("library"), "gztar", ROOT)
    shutil.rmtree(ROOT)
