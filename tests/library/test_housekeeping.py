import stat

import pytest

from mien import Library
from mien.errors import MienError
from tests.library.metadata.test_metadata import sidecar
from tests.support.tags import area


def test_forget_erases_for_good(album):
    sidecar(album, "a0.jpg", area("Annabelle", 0.5, 0.5, 0.6, 0.6))
    album.add("Annabelle/pair.jpg", 0, 1)
    album.fill(a=2, b=1)
    library = album.library
    library.name(album.face("b0.jpg").person, "Bea")
    library.name("Annabelle", "Zebedee")
    traces = [b"Annabelle", b"annabelle", b"Zebedee", b"zebedee"]
    for face in library.faces(person="Zebedee"):
        traces.append(library.portrait(face.id)[700:760])
        traces.append(library._store.value("SELECT vector FROM embeddings WHERE face = ?", face.id))
    assert sum(trace in library.path.read_bytes() for trace in traces) >= len(traces) - 1

    forgotten = library.forget("zebedee")
    assert (forgotten.faces, forgotten.sidecars) == (3, [album.folder / "a0.jpg.xmp"])
    for file in album.root.glob("test.mien*"):
        assert not any(trace in file.read_bytes() for trace in traces)
    with pytest.raises(MienError, match="nothing to undo"):
        library.undo()

    (album.folder / "a1.jpg").rename(album.folder / "moved.jpg")
    sidecar(album, "a0.jpg", area("Annabelle", 0.5, 0.5, 0.62, 0.62))
    album.scan()
    assert [(person.name, person.faces) for person in library.people()] == [("Bea", 2)]
    with Library(library.path, model="classic") as other_model:
        other_model.scan(jobs=1)
        assert {face.name for face in other_model.faces()} == {"Bea"}


def test_a_dropped_folder_stays_out_until_it_is_asked_for(album):
    album.add("work [1]/b0.jpg", 1)
    album.fill(a=1)
    album.library.name(album.face("work [1]/b0.jpg").person, "Bea")
    assert album.library.drop(album.folder / "work [1]") == 1
    assert album.scan().files == 1
    assert album.library._store.value("SELECT count(*) FROM embeddings") == 1
    album.scan(album.folder / "work [1]")
    assert album.scan().files == 2
    assert album.names() == {"b0": "Bea"}


def test_undo_brings_a_dropped_folder_back(album):
    album.fill(a=1, b=1)
    album.library.name(album.face("a0.jpg").person, "Ada")
    album.library.drop(album.folder)
    assert album.library.people() == []
    album.library.undo()
    assert (album.groups(), album.names()) == (["a0", "b0"], {"a0": "Ada"})


def test_a_backup_is_whole_private_and_replaces_nothing(album):
    album.fill(a=2)
    album.library.name(1, "Ada")
    path = album.root / "copy.mien"
    album.library.backup(path)
    with Library(path) as copy:
        assert copy.faces() == album.library.faces()
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    for taken in path, album.library.path:
        with pytest.raises(MienError, match="Choose another name"):
            album.library.backup(taken)
